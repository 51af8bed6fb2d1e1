// Work-item ids, and most addresses that follow from them, are a scalar base plus a pattern that is the same
// in every wave. Such a value costs one scalar operation instead of one for each chunk, and need not be
// stored.
#include <algorithm>
#include <bit>

#include "emu/jit/helpers/helpers.hpp"
#include "emu/jit/opt/passes.hpp"
#include "emu/jit/opt/stride_rules.hpp"

namespace gcn::emu::jit {
namespace {

constexpr size_t kMostStridedVgprs = 48;

/// The distances from lane 0, if each bit of a lane's number adds a fixed amount, as it does to the ids in a
/// workgroup whose sides are powers of two. Any other pattern is unlikely to be that of the next wave.
std::optional<Lanes> regular_distances(const Lanes& values, LaneMask lanes) {
  constexpr int kFewestLanes = 8;
  Lanes distances{};
  // Lane 0 works alone in a workgroup of one item, and under `if (id == 0)`.
  if (lanes == 1) return distances;
  if (std::popcount(lanes) < kFewestLanes) return std::nullopt;
  uint32_t stride = 0;
  for (unsigned bit = 1; bit < kWaveSize; bit *= 2) {
    stride *= 2;
    const LaneMask without_bit = kAllLanes / (lane_bit(bit) + 1),
                   with_partner = lanes & lanes >> bit & without_bit;
    if (with_partner != 0)
      stride = values[std::countr_zero(with_partner) + bit] - values[std::countr_zero(with_partner)];
    for (unsigned lane = 0; lane < bit; ++lane) distances[bit + lane] = distances[lane] + stride;
  }
  const unsigned first = std::countr_zero(lanes);
  for (LaneMask left = lanes; left != 0; left &= left - 1) {
    const int lane = std::countr_zero(left);
    if (values[lane] - distances[lane] != values[first] - distances[first]) return std::nullopt;
  }
  return distances;
}

class StrideFinder {
 public:
  StrideFinder(const Region& old, const Job& job)
      : old_(old),
        job_(job),
        rewriter_(old),
        ir_(rewriter_.ir()),
        rules_(ir_, job),
        sample_(old, job.sample),
        uses_(old.size()),
        input_patterns_(old.size()),
        handed_on_(old.exit.context.strided) {}

  Region run() {
    find_uses();
    const auto may_change = [this](const Node& node) {
      return node.varies || node.op == Op::write_vgpr ||
             (node.operand_count != 0 && old_[node.operands[0]].varies);
    };
    Region region =
        rewriter_.run(may_change, [this](const Node& node, Value old) { return replace(node, old); });
    std::erase_if(inputs_, [&](const StridedVgpr& input) {
      return written_[input.index] || !old_.exit.may_stay_strided[input.index];
    });
    handed_on_.insert(handed_on_.end(), inputs_.begin(), inputs_.end());
    std::ranges::sort(handed_on_, {}, &StridedVgpr::index);
    region.exit.context.strided = std::move(handed_on_);
    if (stores_all_lanes_) region.outer_mask.reset();
    return region;
  }

 private:
  const Pattern* pattern_in_sample(const Node& input) {
    if (!job_.distrust.allows({Guess::input_pattern, input.instruction})) return nullptr;
    const Lanes& values = job_.sample.wave.vgpr[old_[input.operands[0]].detail];
    std::optional<Lanes> distances = regular_distances(values, kAllLanes);
    const LaneMask active = sample_.of(input.operands[1]).value_or(0);
    if (!distances && active != kAllLanes && !job_.has_irregular_ids)
      distances = regular_distances(values, active);
    return distances ? &job_.details.patterns.of(*distances) : nullptr;
  }

  /// By node: whether it comes from scalars, tables and regular inputs alone.
  NodeFlags candidates(const NodeFlags& is_needed) {
    NodeFlags may_be_strided(old_.size());
    for (Value value = 0; value < old_.size(); ++value) {
      const Node& node = old_[value];
      if (!is_needed[value]) continue;
      if (node.op == Op::input) {
        input_patterns_[value] = pattern_in_sample(node);
        may_be_strided[value] = input_patterns_[value] != nullptr;
      } else {
        const bool is_opaque = node.op == Op::part || node.op == Op::read_vgpr || node.is_float();
        may_be_strided[value] =
            !node.varies ||
            (!is_opaque && std::ranges::all_of(node.used(), [&](Value a) { return may_be_strided[a]; }));
      }
    }
    return may_be_strided;
  }

  /// A guess is worth its guard only if a whole address or compare may follow from it.
  void find_uses() {
    const NodeFlags& is_needed = rewriter_.is_needed();
    const NodeFlags may_be_strided = candidates(is_needed);
    const auto raise = [&](Value value, Use use) {
      if (may_be_strided[value]) uses_[value] = std::max(uses_[value], use);
    };
    const Exit& exit = old_.exit;
    for (Value value = old_.size(); value-- > 0;) {
      const Node& node = old_[value];
      if (!is_needed[value]) continue;
      if (node.op == Op::load || node.op == Op::store) raise(node.operands[0], Use::address);
      if (node.op == Op::shuffle) raise(node.operands[1], Use::address);
      if (node.op == Op::collect || node.op == Op::select) raise(node.operands[0], Use::compare);
      if (node.op == Op::write_vgpr && exit.may_stay_strided[node.detail])
        raise(node.operands[0], exit.for_addresses[node.detail] ? Use::address : Use::compare);
      if (!node.is_integer_primitive()) continue;
      for (const Value operand : node.used()) raise(operand, uses_[value]);
    }
  }

  Value replace(const Node& node, Value old) {
    if (node.op == Op::input) return guess_input(node, old);
    if (node.op == Op::shuffle) return shuffle(node);
    if (node.op == Op::write_vgpr) return write(node);
    if (uses_[old] == Use::address && guesses_no_carry(old)) return ir_.constant(node.type, 0);
    if (const std::optional<Value> both = two_compares(node, old)) return *both;
    const bool varies =
        std::ranges::any_of(node.used(), [this](Value operand) { return ir_.varies(operand); });
    const std::optional<Value> simpler =
        varies ? rules_.apply(node, uses_[old], is_carry(old_[old])) : std::nullopt;
    return simpler ? *simpler : ir_.add_node(node);
  }

  /// A region may begin between the two halves of a pointer's sum, whose carry it then finds in SGPRs.
  bool guesses_no_carry(Value old) {
    if (!old_.is_one_or_zero(old)) return false;
    const Node& carry = old_[old_[old].operands[0]];
    if (carry.op != Op::expand || old_[carry.operands[0]].op != Op::read_sgpr) return false;
    return sample_.of(carry.operands[0]) == 0U && rules_.guess_value(rewriter_[carry.operands[0]]) == 0U;
  }

  /// Compilers test two ids against one bound by the larger of them, which has no pattern.
  std::optional<Value> two_compares(const Node& node, Value old) {
    if (!node.is_on_integers(Op::less) || uses_[old] != Use::compare) return std::nullopt;
    const size_t side = ir_.varies(node.operands[0]) ? 0 : 1;
    const Node extreme = ir_[node.operands[side]];
    if ((extreme.op != Op::min && extreme.op != Op::max) || extreme.number != node.number || !extreme.varies)
      return std::nullopt;
    std::array<Value, 2> results{};
    for (size_t k = 0; k < results.size(); ++k) {
      Node compare = node;
      compare.operands[side] = extreme.operands[k];
      const std::optional<Value> result =
          ir_.varies(extreme.operands[k]) ? rules_.apply(compare, Use::compare, false) : std::nullopt;
      if (!result) return std::nullopt;
      results[k] = *result;
    }
    return (extreme.op == Op::max) == (side == 0) ? ir_.bit_and(results[0], results[1])
                                                  : ir_.bit_or(results[0], results[1]);
  }

  bool is_carry(const Node& node) const {
    const Node& sum = old_[node.operands[0]];
    return node.op == Op::less && sum.op == Op::add && std::ranges::count(sum.used(), node.operands[1]) != 0;
  }

  Value guess_input(const Node& node, Value old) {
    const Value vgpr = node.operands[0], lanes = node.operands[1];
    const bool is_work_item_id = job_.sample.wave.executed == 0;
    if (uses_[old] != Use::address && !is_work_item_id) return vgpr;
    const auto index = static_cast<uint16_t>(ir_[vgpr].detail);
    if (input_patterns_[old] == nullptr) return vgpr;

    const Pattern& pattern = *input_patterns_[old];
    const Value table = ir_.table(pattern), lane = ir_.first_lane_of(lanes);
    const Value first = ir_.extract(vgpr, lane);
    const Value base = ir_.constant_of(lane) == 0U ? first : ir_.subtract(first, ir_.extract(table, lane));
    const HelperCall& match = job_.details.calls.emplace_back(match_call());
    const Value strays = ir_.call(match, Type::qword, std::array{vgpr, table, base, lanes});
    ir_.guard(Guess::input_pattern, ir_.is_zero(strays));
    const bool is_uniform = pattern.span() == 0;
    if (ir_.is_all_ones(lanes)) inputs_.push_back({index, false, is_uniform ? nullptr : &pattern});
    return is_uniform ? base : ir_.add(table, base);
  }

  Value shuffle(const Node& node) {
    const Value lanes = node.operands[0], offsets = node.operands[1];
    if (!ir_.varies(offsets)) return ir_.extract(lanes, ir_.shift_right(offsets, 2));
    const std::optional<Strided> source = rules_.strided(offsets);
    if (const std::optional<uint64_t> base = source ? rules_.guess_value(source->base) : std::nullopt) {
      const Pattern& route = job_.details.patterns.make(
          [&](unsigned lane) { return (*base + source->at(lane)) / 4 % kWaveSize; });
      return ir_.make(Op::permute, Type::dword, {lanes}, detail_of(&route), true);
    }
    const HelperCall& helper = job_.details.calls.emplace_back(shuffle_call());
    return ir_.part(ir_.call(helper, Type::none, std::array{ir_.spread(lanes), offsets}), 0);
  }

  Value write(const Node& node) {
    const auto index = static_cast<uint16_t>(node.detail);
    const std::vector<StridedVgpr>& given = old_.context.strided;
    const auto before = std::ranges::find(given, index, &StridedVgpr::index);
    const std::optional<Strided> value = rules_.strided(node.operands[0]);
    written_.set(index);
    if (!value || !old_.exit.may_stay_strided[index] || handed_on_.size() >= kMostStridedVgprs) {
      stores_all_lanes_ |= before != given.end();
      return ir_.add_node(node);
    }
    const Node base = ir_[value->base];
    const bool is_zero = ir_.constant_of(value->base) == 0U;
    handed_on_.push_back({index, is_zero, value->pattern});
    const bool is_stored = is_zero ? before != given.end() && before->base_is_zero
                                   : base.op == Op::read_base && base.detail == index;
    return is_stored ? value->base : ir_.make(Op::write_base, Type::none, {value->base}, index);
  }

  const Region& old_;
  const Job& job_;
  Rewriter rewriter_;
  Builder& ir_;
  StrideRules rules_;
  SampleValues sample_;
  List<Use> uses_;
  List<const Pattern*> input_patterns_;
  std::vector<StridedVgpr> inputs_;
  std::vector<StridedVgpr> handed_on_;
  VgprSet written_;
  bool stores_all_lanes_ = false;
};

}  // namespace

Region find_strides(const Region& region, const Job& job) { return StrideFinder(region, job).run(); }

}  // namespace gcn::emu::jit
