#include "emu/jit/opt/schedule.hpp"

#include <algorithm>
#include <map>

#include "emu/jit/opt/order.hpp"

namespace gcn::emu::jit {
namespace {

/// The host overlaps the chunks of a loop, and so hides the latency of dependent instructions, only while
/// their chain takes no more cycles than this. Lengths are in about as many host instructions.
constexpr unsigned kLongChain = 22;
constexpr unsigned kInstructionsPerCycle = 4;
constexpr unsigned kLongestLoop = 200;
/// A loop that is long enough goes on for so many more, if fewer values are live then.
constexpr unsigned kLookAhead = 16;
constexpr unsigned kGatherLength = 12;

/// In cycles, on a usual host.
unsigned latency_of(const Node& node) {
  switch (node.op) {
    case Op::gather:
    case Op::divide:
    case Op::sqrt: return 12;
    case Op::multiply:
    case Op::multiply_wide:
    case Op::permute: return 4;
    case Op::read_memory: return 0;
    default: return node.is_float() ? 4 : 1;
  }
}

bool is_in_loop(const Node& node) {
  return node.op == Op::collect || node.op == Op::write_vgpr || node.op == Op::write_memory || node.varies;
}
bool reads_other_chunks(const Node& node) {
  return node.op == Op::permute && !node.pointee<Pattern>().stays_in_octets();
}
/// A gather could do without, but the host is slow to read indices that it has only just stored.
bool needs_all_lanes(const Node& node) {
  return node.op == Op::call || node.op == Op::gather || node.op == Op::extract || reads_other_chunks(node);
}

class Scheduler {
 public:
  explicit Scheduler(const Region& region)
      : region_(region),
        order_(order_of(region)),
        stage_of_(region.size()),
        chain_to_(region.size()),
        is_placed_(region.size()) {
    constexpr size_t kUsualStages = 8;
    result_.stages.reserve(kUsualStages);
    usage_.reserve(kUsualStages);
    result_.kept_until.resize(region.size());
  }

  Schedule run() {
    survey();
    for (; position_ < order_.before_stores.size(); ++position_) {
      if (position_ == order_.for_guards) current_ = std::max(current_, last_guard_);
      place(order_.before_stores[position_]);
    }
    for (const Value value : order_.stores) writes_memory(region_[value]) ? place_store(value) : place(value);
    place_register_writes(order_.register_writes);
    return std::move(result_);
  }

 private:
  struct Usage {
    size_t masks = 0;
    unsigned length = 0;
    unsigned chain = 0;
    List<std::pair<Value, const Pattern*>> places;
  };

  bool is_computed_in_loop(const Node& node) const {
    return is_in_loop(node) && !is_in_memory(node) && !is_cheap(region_, node);
  }
  unsigned length_of(Value value) const {
    const Node& node = region_[value];
    if (!is_computed_in_loop(node) || node.type == Type::none) return 0;
    if (node.op == Op::gather) return kGatherLength;
    return node.op != Op::collect &&
                   (node.type == Type::qword || region_[node.operands[0]].type == Type::qword)
               ? 2
               : 1;
  }

  void survey() {
    for (const Value value : order_.register_writes) {
      const Node& node = region_[value];
      if (node.op == Op::write_sgpr && !is_live_at_start(node))
        early_writes_.emplace(node.operands[0], value);
    }
    const List<Value>& values = order_.before_stores;
    List<size_t> last_use(region_.size());
    for (size_t position = 0; position < values.size(); ++position) {
      const Node& node = region_[values[position]];
      for (const Value operand : node.used()) last_use[operand] = position;
      if (node.inputs == Denormals::keep || node.output == Denormals::keep)
        keeps_denormals_.set(node.instruction);
    }
    live_lanes_.resize(values.size() + 1);
    for (size_t position = 0; position < values.size(); ++position) {
      const Value value = values[position];
      live_lanes_[position + 1] += live_lanes_[position];
      if (last_use[value] == 0 || !region_[value].varies || length_of(value) == 0) continue;
      const int registers = region_[value].type == Type::qword ? 2 : 1;
      live_lanes_[position + 1] += registers;
      live_lanes_[last_use[value] + 1] -= registers;
    }
  }

  bool is_live_at_start(const Node& write) const {
    const LiveRegisters& live = region_.live_at_start;
    if (write.op != Op::write_sgpr) return live.vgprs[write.detail];
    return live.scalars[write.detail] ||
           (region_[write.operands[0]].type == Type::qword && live.scalars[write.detail + 1]);
  }

  /// The first stage in which all operands are there.
  uint16_t earliest(const Node& node) const {
    uint16_t stage = 0;
    for (const Value operand : node.used()) {
      const Node& source = region_[operand];
      const bool ends_loop =
          source.op == Op::collect || (source.varies && needs_all_lanes(node) && !is_in_memory(source));
      stage = std::max<uint16_t>(stage, stage_of_[operand] + (ends_loop ? 1 : 0));
    }
    return stage;
  }

  Stage& stage(uint16_t number) {
    while (number >= result_.stages.size()) add_stage();
    return result_.stages[number];
  }
  [[gnu::noinline]] void add_stage() {
    result_.stages.emplace_back();
    usage_.emplace_back();
  }

  void put(Value value, uint16_t number) {
    const Node& node = region_[value];
    stage_of_[value] = number;
    is_placed_[value] = true;
    for (const Value operand : node.used()) {
      const Node& source = region_[operand];
      if (!source.varies) continue;
      if (is_cheap(region_, source) && !needs_all_lanes(node)) continue;
      if (is_cheap(region_, source) && !is_placed_[operand]) put(operand, stage_of_[operand]);
      if (number != stage_of_[operand] || is_in_memory(source))
        result_.kept_until[operand] = std::max(result_.kept_until[operand], number);
      // A loop reads other chunks of what it permutes, and so must not write that.
      if (source.op == Op::read_vgpr)
        reads_of_vgpr(source) =
            std::max<uint16_t>(reads_of_vgpr(source), number + (reads_other_chunks(node) ? 1 : 0));
    }
    (is_in_loop(node) ? stage(number).lanes : stage(number).scalars).push_back(value);
    if (node.is_guard()) last_guard_ = std::max(last_guard_, number);
    for (auto [write, end] = early_writes_.equal_range(value); write != end && !is_in_loop(node); ++write)
      put(write->second, number);
  }
  uint16_t& reads_of_vgpr(const Node& node) { return last_read_of_vgpr_[node.detail]; }

  /// The host flushes at no cost, but for f32 and f64 alike, and to switch that takes time.
  Denormals denormals_for(const Node& node) const {
    if (node.inputs == Denormals::any && node.output == Denormals::any) return Denormals::any;
    const bool keeps = node.inputs == Denormals::keep || node.output == Denormals::keep;
    return !keeps && region_.mostly_flushes && !keeps_denormals_[node.instruction] ? Denormals::flush
                                                                                   : Denormals::keep;
  }

  /// Takes what the node needs of a loop, if the loop has that left.
  bool fits(const Node& node, uint16_t number) {
    Denormals& denormals = stage(number).denormals;
    Usage& usage = usage_[number];
    const Denormals wanted = denormals_for(node);
    if (wanted != Denormals::any && denormals != Denormals::any && wanted != denormals) return false;
    if (wanted != Denormals::any) denormals = wanted;
    if (node.op == Op::collect) return ++usage.masks <= Stage::kMostMasks;
    if (!node.reads_memory() && node.op != Op::write_memory) return true;
    const Node& indices = region_[node.operands[1]];
    const std::pair place(node.operands[0], node.op == Op::gather && indices.op == Op::table
                                                ? &indices.pointee<Pattern>()
                                                : node.pointee<MemoryPlace>().pattern);
    if (std::ranges::count(usage.places, place) != 0) return true;
    if (usage.places.size() == Stage::kMostPlaces) return false;
    usage.places.push_back(place);
    return true;
  }

  bool loop_is_long_enough() {
    stage(current_);
    const Usage& usage = usage_[current_];
    const bool waits = usage.chain >= kLongChain && usage.chain * kInstructionsPerCycle > usage.length;
    if (!waits && usage.length < kLongestLoop) return false;
    if (usage.chain >= 2 * kLongChain && waits) return true;
    const List<Value>& values = order_.before_stores;
    for (size_t later = position_, length = 0; length < kLookAhead; length += length_of(values[later++])) {
      if (later == values.size() ||
          (length_of(values[later]) != 0 && live_lanes_[later] < live_lanes_[position_]))
        return false;
    }
    return true;
  }

  void place(Value value) {
    const Node& node = region_[value];
    if (node.operand_count == 0) return;
    if (is_in_memory(node)) {
      stage_of_[value] = stage_of_[node.operands[0]];
      return;
    }
    uint16_t number = std::max(earliest(node), current_);
    if (!is_computed_in_loop(node)) {
      stage_of_[value] = number;
      if (!node.varies) put(value, number);
      return;
    }
    if (number == current_ && loop_is_long_enough()) ++number;
    while (!fits(node, number)) ++number;
    usage_[current_ = number].length += length_of(value);
    for (const Value operand : node.used()) {
      if (stage_of_[operand] == number) chain_to_[value] = std::max(chain_to_[value], chain_to_[operand]);
    }
    usage_[number].chain = std::max(usage_[number].chain, chain_to_[value] += latency_of(node));
    put(value, number);
    if (node.reads_memory()) in_loops_.push_back(value);
  }

  /// Whether one chunk of a store could change what a later chunk of an earlier access sees, or leaves.
  bool meet(const Node& store, const Node& earlier) const {
    if (store.op != Op::write_memory) return true;
    const auto &a = store.pointee<MemoryPlace>(), &b = earlier.pointee<MemoryPlace>();
    // A flat access may have been found in LDS.
    if (earlier.op == Op::gather && b.space == Space::global && a.space == Space::lds) return true;
    if (a.space != b.space || a.space == Space::scratch) return false;
    if (store.operands[0] != earlier.operands[0])
      return !a.is_apart || !earlier.reads_memory() || b.pattern == nullptr;
    return a.pattern != b.pattern || a.displacement != b.displacement || a.bytes != b.bytes ||
           !a.pattern->steps_by(a.bytes, kWaveSize);
  }

  void place_store(Value value) {
    const Node& node = region_[value];
    uint16_t number = std::max({earliest(node), last_guard_, last_access_by_scalars(), last_store_});
    for (const Value earlier : in_loops_)
      number = std::max<uint16_t>(number, stage_of_[earlier] + (meet(node, region_[earlier]) ? 1 : 0));
    if (node.op == Op::write_memory) {
      while (!fits(node, number)) ++number;
      in_loops_.push_back(value);
    }
    put(value, last_store_ = number);
  }

  /// The last stage whose scalar code may read memory.
  uint16_t last_access_by_scalars() const {
    for (size_t number = result_.stages.size(); number-- > 0;) {
      const auto reads = [this](Value value) {
        return region_[value].op == Op::call || region_[value].op == Op::read_memory;
      };
      if (std::ranges::any_of(result_.stages[number].scalars, reads)) return static_cast<uint16_t>(number);
    }
    return 0;
  }

  void place_vgpr_writes(List<Value> writes) {
    std::erase_if(writes, [this](Value value) { return region_[value].op != Op::write_vgpr; });
    // A move reads one register where it writes another, which may put off the write of that one in turn.
    for (bool has_moved = true; std::exchange(has_moved, false);) {
      for (const Value value : writes) {
        const Node &node = region_[value], &source = region_[node.operands[0]];
        stage_of_[value] =
            std::max({earliest(node), reads_of_vgpr(node), is_live_at_start(node) ? last_guard_ : uint16_t{0},
                      is_computed_in_loop(source) && source.varies ? uint16_t{0} : current_});
        if (source.op != Op::read_vgpr || reads_of_vgpr(source) >= stage_of_[value]) continue;
        reads_of_vgpr(source) = stage_of_[value];
        has_moved = true;
      }
    }
    for (const Value value : writes) put(value, stage_of_[value]);
  }

  void place_register_writes(const List<Value>& writes) {
    place_vgpr_writes(writes);
    const auto last = static_cast<uint16_t>(result_.stages.size());
    for (const Value value : writes) {
      const Node& node = region_[value];
      if (!is_placed_[value])
        put(value, node.op == Op::write_sgpr ? std::max(earliest(node), last_guard_) : last);
    }
  }

  const Region& region_;
  const Order order_;
  List<uint16_t> stage_of_;
  /// By node: the cycles from the start of its loop until it is done.
  List<unsigned> chain_to_;
  NodeFlags is_placed_;
  /// That of the node in hand, in `before_stores`.
  size_t position_ = 0;
  /// By position: how many host registers' worth of lanes are live just before it.
  List<int> live_lanes_;
  /// By value: its writes to SGPRs whose old value is dead, which need not wait for the guards.
  std::multimap<Value, Value, std::less<>, Arena::Allocator<std::pair<const Value, Value>>> early_writes_;
  /// By guest instruction.
  std::bitset<UINT8_MAX + 1> keeps_denormals_;
  std::array<uint16_t, isa::kVectorFileSize> last_read_of_vgpr_{};
  /// The reads and writes of memory that loops make.
  List<Value> in_loops_;
  List<Usage> usage_;
  uint16_t current_ = 0;
  uint16_t last_guard_ = 0;
  uint16_t last_store_ = 0;
  Schedule result_;
};

}  // namespace

bool is_in_memory(const Node& node) {
  return node.op == Op::read_vgpr || node.op == Op::part ||
         (node.op == Op::table && node.type == Type::dword);
}

bool is_cheap(const Region& region, const Node& node) {
  if (node.op == Op::spread || node.op == Op::expand || node.op == Op::table) return !is_in_memory(node);
  return node.is_on_integers(Op::add) && region[node.operands[0]].op == Op::table &&
         !region[node.operands[1]].varies;
}

Schedule schedule(const Region& region) { return Scheduler(region).run(); }

}  // namespace gcn::emu::jit
