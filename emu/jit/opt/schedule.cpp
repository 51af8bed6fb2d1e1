#include "emu/jit/opt/schedule.hpp"

#include <algorithm>
#include <map>

namespace gcn::emu::jit {
namespace {

/// In about as many host instructions. The host overlaps the chunks of a short loop, and so hides the latency
/// of dependent instructions. Between these lengths, a loop ends where the fewest values are live.
constexpr unsigned kShortLoop = 32;
constexpr unsigned kLongLoop = 64;

bool is_in_loop(const Node& node) {
  return node.op == Op::collect || node.op == Op::write_vgpr || node.op == Op::write_memory || node.varies;
}
bool needs_all_lanes(const Node& node) {
  return node.op == Op::call || node.op == Op::extract || node.op == Op::permute;
}
bool writes_memory(const Node& node) {
  return node.op == Op::write_memory || (node.op == Op::call && has_effect(node));
}
bool writes_register(const Node& node) { return node.op >= Op::write_sgpr; }

class Scheduler {
 public:
  explicit Scheduler(const Region& region)
      : region_(region),
        is_needed_(needed_nodes(region)),
        stage_of_(region.size()),
        is_placed_(region.size()) {
    result_.kept_until.resize(region.size());
  }

  Schedule run() {
    survey();
    std::vector<Value> after_guards, register_writes;
    std::vector<bool> waits(region_.size());
    for (Value value = 0; value < region_.size(); ++value) {
      const Node& node = region_[value];
      if (!is_needed_[value]) continue;
      waits[value] =
          writes_memory(node) || std::ranges::any_of(node.used(), [&](Value a) { return waits[a]; });
      if (writes_register(node)) {
        register_writes.push_back(value);
      } else if (waits[value]) {
        after_guards.push_back(value);
      } else {
        place(value);
      }
    }
    for (const Value value : after_guards) writes_memory(region_[value]) ? place_store(value) : place(value);
    place_register_writes(register_writes);
    return std::move(result_);
  }

 private:
  struct Usage {
    size_t masks = 0;
    unsigned length = 0;
    std::vector<std::pair<Value, const Pattern*>> places;
  };

  bool is_computed_in_loop(const Node& node) const {
    return is_in_loop(node) && !is_in_memory(node) && !is_cheap(region_, node);
  }
  unsigned length_of(Value value) const {
    const Node& node = region_[value];
    if (!is_needed_[value] || !is_computed_in_loop(node) || node.type == Type::none) return 0;
    return node.op != Op::collect &&
                   (node.type == Type::qword || region_[node.operands[0]].type == Type::qword)
               ? 2
               : 1;
  }

  void survey() {
    std::vector<Value> last_user(region_.size());
    for (Value value = 0; value < region_.size(); ++value) {
      const Node& node = region_[value];
      if (!is_needed_[value]) continue;
      if (node.op == Op::write_sgpr && !is_live_at_start(node))
        early_writes_.emplace(node.operands[0], value);
      if (node.op == Op::write_vgpr) continue;
      for (const Value operand : node.used()) last_user[operand] = value;
      if (node.inputs == Denormals::keep || node.output == Denormals::keep)
        keeps_denormals_.set(node.instruction);
    }
    live_lanes_.resize(region_.size() + 1);
    for (Value value = 0; value < region_.size(); ++value) {
      if (last_user[value] == 0 || !region_[value].varies) continue;
      live_lanes_[value + 1] += static_cast<int>(length_of(value));
      live_lanes_[last_user[value] + 1] -= static_cast<int>(length_of(value));
    }
    for (Value value = 0; value < region_.size(); ++value) live_lanes_[value + 1] += live_lanes_[value];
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
    if (number >= result_.stages.size()) result_.stages.resize(number + 1);
    if (number >= usage_.size()) usage_.resize(number + 1);
    return result_.stages[number];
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
            std::max<uint16_t>(reads_of_vgpr(source), number + (node.op == Op::permute ? 1 : 0));
    }
    (is_in_loop(node) ? stage(number).lanes : stage(number).scalars).push_back(value);
    if (node.op == Op::guard || node.op == Op::locate) last_guard_ = std::max(last_guard_, number);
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
    if (node.op != Op::read_memory && node.op != Op::write_memory) return true;
    const std::pair place(node.operands[0], node.pointee<MemoryPlace>().pattern);
    if (std::ranges::count(usage.places, place) != 0) return true;
    if (usage.places.size() == Stage::kMostPlaces) return false;
    usage.places.push_back(place);
    return true;
  }

  bool loop_is_long_enough(Value value) {
    stage(current_);
    if (usage_[current_].length < kShortLoop) return false;
    unsigned length = usage_[current_].length;
    for (Value later = value; length < kLongLoop; length += length_of(later++)) {
      if (later == region_.size() || (length_of(later) != 0 && live_lanes_[later] < live_lanes_[value]))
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
    if (number == current_ && loop_is_long_enough(value)) ++number;
    while (!fits(node, number)) ++number;
    usage_[current_ = number].length += length_of(value);
    put(value, number);
    if (node.op == Op::read_memory) in_loops_.push_back(value);
  }

  /// Whether one chunk of a store could change what a later chunk of an earlier access sees, or leaves.
  bool meet(const Node& store, const Node& earlier) const {
    if (store.op != Op::write_memory) return true;
    const auto &a = store.pointee<MemoryPlace>(), &b = earlier.pointee<MemoryPlace>();
    if (a.space != b.space || a.space == Space::scratch) return false;
    return store.operands[0] != earlier.operands[0] || a.pattern != b.pattern ||
           a.displacement != b.displacement || !a.pattern->steps_by(4, kWaveSize);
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

  void place_vgpr_writes(std::vector<Value> writes) {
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

  void place_register_writes(const std::vector<Value>& writes) {
    place_vgpr_writes(writes);
    const auto last = static_cast<uint16_t>(result_.stages.size());
    for (const Value value : writes) {
      const Node& node = region_[value];
      if (!is_placed_[value])
        put(value, node.op == Op::write_sgpr ? std::max(earliest(node), last_guard_) : last);
    }
  }

  const Region& region_;
  std::vector<bool> is_needed_;
  std::vector<uint16_t> stage_of_;
  std::vector<bool> is_placed_;
  /// By node: how many host registers' worth of lanes are live just before it.
  std::vector<int> live_lanes_;
  /// By value: its writes to SGPRs whose old value is dead, which need not wait for the guards.
  std::multimap<Value, Value> early_writes_;
  /// By guest instruction.
  std::bitset<UINT8_MAX + 1> keeps_denormals_;
  std::array<uint16_t, isa::kVectorFileSize> last_read_of_vgpr_{};
  /// The reads and writes of memory that loops make.
  std::vector<Value> in_loops_;
  std::vector<Usage> usage_;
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
