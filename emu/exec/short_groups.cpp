// A worker's quick way with workgroups that end in their first turn, as most do. They need no place in their
// unit, and all use the same storage, which stays in the host's cache.
#include <algorithm>
#include <utility>

#include "emu/exec/worker.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::emu {
namespace {

/// In workgroups, after sweeps that have come to nothing.
constexpr uint32_t kLongestBackoff = 255;

size_t next_in_ring(size_t index, size_t size) { return index + 1 == size ? 0 : index + 1; }

}  // namespace

bool Worker::run_group_turns(std::span<ComputeUnit> units, size_t& current, uint32_t most_turns,
                             uint64_t stop_at) {
  bool is_over = false;
  if (may_begin_compiled(units[current], stop_at) && (compiled_economy_ || prepare_compiled_starts())) {
    is_over = run_short_groups(units, current, most_turns, stop_at);
  } else {
    is_over = run_waves(units[current], stop_at);
    if (is_over) current = next_in_ring(current, units.size());
  }
  runner_->restore_float_mode();
  return is_over;
}

inline bool Worker::may_begin_compiled(const ComputeUnit& unit, uint64_t stop_at) const {
  const std::optional<uint64_t> number = unit.group_to_begin();
  return launch_.registers_are_unseen && number && (*number != 0 || !launch_.settings.registers_are_shown) &&
         stop_at > runner_->instructions() + launch_.longest_group_turn &&
         !launch_.stop.load(std::memory_order_relaxed) && launch_.starter.has_usual_size(*number);
}

[[gnu::noinline]] bool Worker::prepare_compiled_starts() {
  const Dispatch& dispatch = launch_.dispatch;
  if (!observers_.empty() || !runner_->may_start_compiled(dispatch)) return false;
  compiled_economy_ = launch_.starter.economy_for_compiled_code(runner_->fresh_registers(dispatch));
  const InitialRegisters& initial = dispatch.registers;
  runner_->expect_waves(
      {dispatch.entry, initial.mode, compiled_economy_->id_distances, launch_.starter.common_sgprs(),
       initial.group_id[0] ? std::optional<uint32_t>(initial.user_sgprs.size()) : std::nullopt});
  own_window_.resize(round_up(launch_.occupancy.limit(Resource::lds).allocated, sizeof(Lanes)) /
                     sizeof(Lanes));
  return true;
}

uint32_t Worker::groups_to_sweep(std::span<const ComputeUnit> units, size_t current, uint32_t most) const {
  const uint64_t first = *units[current].group_to_begin();
  const uint32_t row = launch_.starter.groups_in_row();
  most = std::min<uint64_t>(most, row - first % row);
  if (!launch_.starter.has_usual_size(first + most - 1)) --most;
  uint32_t count = 0;
  bool are_in_order = units.size() == launch_.dispatch.compute_units;
  for (; count < std::min<size_t>(most, units.size()) && units[current].group_to_begin() == first + count;
       ++count) {
    are_in_order &= units[current].is_in_order();
    current = next_in_ring(current, units.size());
  }
  // Then they may go round many times.
  return are_in_order && count == units.size() ? most : count;
}

jit::Swept Worker::sweep(std::span<ComputeUnit> units, size_t& current, uint32_t& turns_left) {
  const uint32_t count = groups_to_sweep(
      units, current, std::min(turns_left, kMostTurnsAtOnce / launch_.occupancy.waves_per_group));
  if (count < 2) return {};
  Workgroup& group = *spare_;
  group.residency = units[current].residency(units[current].current_slot());
  launch_.starter.start(group, {}, *compiled_economy_);
  const jit::Swept swept = runner_->sweep(group, count);

  const uint32_t groups = swept.waves / group.waves.size(), waves = groups * group.waves.size();
  for (size_t first = 0, unit = current; first < std::min<size_t>(groups, units.size()); ++first) {
    for (size_t retired = first; retired < groups; retired += units.size()) units[unit].retire_current();
    unit = next_in_ring(unit, units.size());
  }
  current = (current + groups) % units.size();
  if (groups != 0) count_finished(groups);
  turns_left -= groups;
  workgroups_ += groups;
  waves_ += waves;
  runner_->set_instructions(runner_->instructions() + uint64_t{waves} * swept.instructions_each);
  waves_swept_ += swept.waves;

  sweep_backoff_ = groups >= 2 ? 0 : std::min(2 * sweep_backoff_ + 1, kLongestBackoff);
  // The workgroup that has stopped it goes the usual way.
  groups_until_sweep_ = !runner_->may_sweep() ? UINT64_MAX : groups == count ? 0 : sweep_backoff_ + 1;
  return {swept.waves - waves, swept.instructions_each, swept.cost_each};
}

bool Worker::run_short_groups(std::span<ComputeUnit> units, size_t& current, uint32_t turns_left,
                              uint64_t stop_at) {
  if (!spare_) spare_ = std::make_unique<Workgroup>();
  Workgroup& group = *spare_;
  const std::span window(reinterpret_cast<std::byte*>(own_window_.data()),
                         launch_.occupancy.limit(Resource::lds).allocated);
  do {
    jit::Swept swept;
    if (groups_until_sweep_ == 0) {
      const uint32_t turns_before = turns_left;
      // The workgroup that stops it may then have a whole turn.
      const bool has_room = stop_at - runner_->instructions() > 2 * launch_.longest_group_turn;
      if (has_room && runner_->may_sweep()) swept = sweep(units, current, turns_left);
      if (turns_left != turns_before && swept.waves == 0) continue;
    }
    if (groups_until_sweep_ != 0) --groups_until_sweep_;
    ComputeUnit& unit = units[current];
    const size_t next = next_in_ring(current, units.size());
    group.residency = unit.residency(unit.current_slot());
    begin(group, window, *compiled_economy_);
    for (uint32_t index = 0; index < swept.waves; ++index) {
      group.waves[index].status = WaveStatus::ended;
      group.waves[index].executed = swept.instructions_each;
      group.turn_left -= swept.cost_each;
      group.begin_turn_of(group.waves[index + 1]);
    }
    if (!runner_->run_from_start(group, window)) [[unlikely]] {
      const bool is_over = go_on_in_unit(unit, window, stop_at);
      if (is_over) current = next;
      return is_over;
    }
    retire(unit);
    current = next;
    --turns_left;
  } while (turns_left != 0 && may_begin_compiled(units[current], stop_at));
  return true;
}

bool Worker::go_on_in_unit(ComputeUnit& unit, std::span<const std::byte> window, uint64_t stop_at) {
  Workgroup& group = *(unit.group_in(unit.current_slot()) = std::move(spare_));
  std::ranges::copy(window, unit.window_of(unit.current_slot()).begin());
  const Progress progress = after_wave(unit, group);
  return progress == Progress::turn_goes_on ? run_waves(unit, stop_at) : progress == Progress::turn_is_over;
}

}  // namespace gcn::emu
