#include "emu/jit/x86/loop_body.hpp"

#include <algorithm>
#include <unordered_map>

#include "emu/jit/x86/vector_lowering.hpp"

namespace gcn::emu::jit {
namespace {

using Form = VectorNode::Form;
using Verb = BodyAction::Verb;

class StageLowering {
 public:
  StageLowering(const Region& region, const Schedule& schedule, uint16_t stage, LoopBody& body,
                LanesHomes& homes, Patterns& patterns)
      : region_(region),
        schedule_(schedule),
        stage_(stage),
        body_(body),
        p_(body.program),
        homes_(homes),
        patterns_(patterns) {}

  void run() {
    const Stage& stage = schedule_.stages[stage_];
    for (const Value value : stage.lanes) {
      // A read of memory comes only when it is needed, and then holds a register for less long.
      if (region_[value].op == Op::read_memory) reads_.push_back(value);
      if (region_[value].op != Op::read_memory) lower(value);
    }
    for (const Value value : stage.lanes) {
      if (schedule_.kept_until[value] > stage_) keep(value);
    }
  }

 private:
  void lower(Value value) {
    const Node& node = region_[value];
    if (node.op == Op::write_memory) return write(node);
    if (node.op == Op::write_vgpr)
      return store(of(node.operands[0]).first, {false, static_cast<uint32_t>(node.detail)});
    if (node.op != Op::collect) {
      if (!is_cheap(region_, node)) lowered_[value] = computed(node);
      return;
    }
    const Vector bools = of(node.operands[0]).first;
    const std::optional<Vector> inverse = p_.inverse_of(bools);
    body_.results.push_back({Verb::collect, 1, {inverse.value_or(bools)}, body_.masks.size()});
    body_.masks.emplace_back(value, inverse.has_value());
  }

  void store(Vector vector, LanesHome home) {
    body_.results.push_back({Verb::store, 1, {vector}, home.number()});
  }

  LanesHome home_for(Vector vector, uint16_t until_stage) {
    const auto has_it = [&](const BodyAction& action) {
      return action.verb == Verb::store && action.inputs[0] == vector &&
             !LanesHome::of(action.target).is_slot;
    };
    const auto in_vgpr = std::ranges::find_if(body_.results, has_it);
    if (in_vgpr != body_.results.end()) return LanesHome::of(in_vgpr->target);
    const LanesHome slot = homes_.take_slot(until_stage);
    store(vector, slot);
    return slot;
  }

  void keep(Value value) {
    VectorPair pair = of(value);
    const bool is_wide = region_[value].type == Type::qword, is_split = is_wide && p_.is_split(pair);
    if (is_split) pair = {p_.low_of(pair), p_.high_of(pair)};
    const uint16_t until = schedule_.kept_until[value];
    const LanesHome first = home_for(pair.first, until);
    homes_.set(value,
               {first, is_wide ? std::optional(home_for(pair.second, until)) : std::nullopt, is_split});
  }

  VectorPair of(Value value) {
    const auto known = lowered_.find(value);
    return known != lowered_.end() ? known->second : (lowered_[value] = fetched(value));
  }

  VectorPair uniform(Value value) {
    const Node& node = region_[value];
    const bool is_bool = node.type == Type::boolean;
    if (node.op == Op::constant)
      return narrow(node.type == Type::qword ? p_.qwords(node.detail)
                                             : p_.dwords(uint32_t(is_bool ? 0 - node.detail : node.detail)));
    const Vector low = p_.leaf(Form::scalar, 2 * uint64_t{value}, is_bool);
    return node.type == Type::qword ? p_.join(low, p_.leaf(Form::scalar, 2 * uint64_t{value} + 1))
                                    : narrow(low);
  }

  VectorPair fetched(Value value) {
    const Node& node = region_[value];
    if (!node.varies) return uniform(value);
    if (node.op == Op::table) {
      const Vector lanes = p_.leaf(Form::pattern, node.detail);
      return node.type == Type::qword ? p_.join(lanes, p_.shift_right(lanes, p_.dwords(31), true))
                                      : narrow(lanes);
    }
    if (is_cheap(region_, node) || std::ranges::count(reads_, value) != 0) return computed(node);
    const LanesHomes::Home& home = homes_.of(value);
    const Vector first = p_.leaf(Form::lanes, home.first.number(), node.type == Type::boolean);
    if (!home.second) return narrow(first);
    const Vector second = p_.leaf(Form::lanes, home.second->number());
    return home.is_split ? p_.join(first, second) : VectorPair{first, second};
  }

  Vector lanes_of(Value mask) {
    const std::optional<uint64_t> bits = region_.constant(mask);
    if (!bits) return p_.leaf(Form::lane_mask, mask, true);
    return p_.leaf(Form::pattern,
                   detail_of(&patterns_.make([&](unsigned lane) { return has_lane(*bits, lane) ? -1 : 0; })),
                   true);
  }

  VectorPair computed(const Node& node) {
    switch (node.op) {
      case Op::spread: return of(node.operands[0]);
      case Op::expand: return narrow(lanes_of(node.operands[0]));
      case Op::permute: return narrow(permuted(node));
      case Op::read_memory: return narrow(read(node));
      default: break;
    }
    std::array<VectorPair, 3> operands;
    for (size_t k = 0; k < operands.size(); ++k)
      operands[k] = of(node.operands[k < node.operand_count ? k : 0]);
    return lower_primitive(p_, node, region_[node.operands[0]].type, operands,
                           schedule_.stages[stage_].denormals == Denormals::flush);
  }

  /// Each chunk permutes the few chunks that its lanes come from, and blends those.
  Vector permuted(const Node& node) {
    const auto& route = node.pointee<Pattern>();
    const unsigned size = p_.host().lanes();
    const Vector indices = p_.leaf(Form::pattern, node.detail);
    std::optional<Vector> result;
    for (LaneMask left = kAllLanes; left != 0;) {
      const auto source_of = [&](unsigned lane) {
        const LaneMask own = left & first_lanes(size) << lane / size * size;
        return own != 0 ? route.lanes[std::countr_zero(own)] / size : 0;
      };
      const Pattern& offsets =
          patterns_.make([&](unsigned lane) { return source_of(lane) * p_.host().bytes(); });
      const Pattern& is_served =
          patterns_.make([&](unsigned lane) { return route.lanes[lane] / size == source_of(lane) ? -1 : 0; });
      for_each_lane(left, [&](unsigned lane) { left &= is_served[lane] != 0 ? ~lane_bit(lane) : kAllLanes; });
      body_.other_chunks.push_back({homes_.of(node.operands[0]).first, &offsets});
      const Vector source = p_.leaf(Form::other_chunk, body_.other_chunks.size() - 1);
      const Vector picked = node.type == Type::boolean ? p_.test(Inst::kIdVpermd, indices, source)
                                                       : p_.apply(Inst::kIdVpermd, {indices, source});
      result =
          result ? p_.select(p_.leaf(Form::pattern, detail_of(&is_served), true), picked, *result) : picked;
    }
    return *result;
  }

  size_t place_of(const Node& node, const OctetShape& shape) {
    const auto& place = node.pointee<MemoryPlace>();
    const Pattern& pattern = *place.pattern;
    const auto is_same = [&](const LoopPointer& known) {
      return known.pointer == node.operands[0] && known.pattern == &pattern;
    };
    const size_t pointer = std::ranges::find_if(body_.pointers, is_same) - body_.pointers.begin();
    if (pointer == body_.pointers.size()) {
      const auto scale = static_cast<unsigned>(pattern[kOctetLanes] / 8);
      bool is_linear = std::has_single_bit(scale) && scale <= 8;
      for (unsigned lane = 0; lane < kWaveSize; lane += kOctetLanes)
        is_linear &= pattern.lanes[lane] == lane * scale;
      body_.pointers.push_back({node.operands[0], &pattern, is_linear ? std::optional(scale) : std::nullopt});
    }
    const bool is_broadcast = shape.kind == OctetShape::Kind::same;
    const bool is_whole =
        !p_.host().avx512 || pattern[kOctetLanes] == (is_broadcast ? 0 : int32_t(kOctetLanes * place.bytes));
    body_.places.push_back({pointer, place.displacement + shape.lowest, place.bytes, is_broadcast, is_whole});
    return body_.places.size() - 1;
  }

  /// For a window: the dword that each lane reads, or else the lane that each dword gets.
  Vector window_order(const Pattern& pattern, const OctetShape& shape, bool of_dwords) {
    uint64_t digits = 0;
    for (unsigned lane = 0; lane < kRowLanes; ++lane) {
      const unsigned dword =
          (pattern[lane % kOctetLanes] - shape.lowest) / 4 + lane / kOctetLanes * kOctetLanes;
      digits |= of_dwords ? uint64_t{lane} << 4 * dword : uint64_t{dword} << 4 * lane;
    }
    return p_.leaf(Form::digits, digits);
  }

  Vector read(const Node& node) {
    const auto& place = node.pointee<MemoryPlace>();
    const OctetShape shape = OctetShape::of(*place.pattern, place.bytes);
    const size_t index = place_of(node, shape);
    const ChunkPlace& chunk = body_.places[index];
    const Vector loaded = p_.leaf(
        chunk.is_whole && !chunk.is_broadcast && chunk.bytes == 4 ? Form::chunk : Form::octets, index);
    if (shape.kind == OctetShape::Kind::window)
      return p_.apply(Inst::kIdVpermd, {window_order(*place.pattern, shape, false), loaded});
    return chunk.is_broadcast ? p_.shift_right(loaded, p_.dwords(32 - 8 * place.bytes), false) : loaded;
  }

  void write(const Node& node) {
    const auto& place = node.pointee<MemoryPlace>();
    const OctetShape shape = OctetShape::of(*place.pattern, place.bytes);
    const auto in_order = [&](Vector lanes) {
      if (shape.kind != OctetShape::Kind::window) return lanes;
      return p_.apply(Inst::kIdVpermd, {window_order(*place.pattern, shape, true), lanes});
    };
    BodyAction action{Verb::write, 1, {in_order(of(node.operands[1]).first)}, place_of(node, shape)};
    if (!region_.is_all_ones(node.operands[2]))
      action.inputs[action.input_count++] = in_order(lanes_of(node.operands[2]));
    body_.results.push_back(action);
  }

  const Region& region_;
  const Schedule& schedule_;
  uint16_t stage_;
  LoopBody& body_;
  VectorProgram& p_;
  LanesHomes& homes_;
  Patterns& patterns_;
  std::unordered_map<Value, VectorPair> lowered_;
  std::vector<Value> reads_;
};

}  // namespace

LanesHomes::LanesHomes(const Region& region) : homes_(region.size()) {
  for (Value value = 0; value < region.size(); ++value) {
    if (region[value].op == Op::read_vgpr) set(value, {{false, static_cast<uint32_t>(region[value].detail)}});
  }
}

LanesHome LanesHomes::take_slot(uint16_t until_stage) {
  const size_t index = std::ranges::find(slots_, std::optional<uint16_t>()) - slots_.begin();
  if (index == slots_.size()) slots_.emplace_back();
  slots_[index] = until_stage;
  return {true, static_cast<uint32_t>(index)};
}

void LanesHomes::end_stage(uint16_t stage) {
  for (std::optional<uint16_t>& until : slots_) {
    if (until <= stage) until.reset();
  }
}

LoopBody lower_stage(const Region& region, const Schedule& schedule, uint16_t stage, HostVectors host,
                     LanesHomes& homes, Patterns& patterns) {
  LoopBody body{VectorProgram(host)};
  StageLowering(region, schedule, stage, body, homes, patterns).run();
  return body;
}

}  // namespace gcn::emu::jit
