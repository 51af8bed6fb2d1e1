#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "emu/exec/compute_unit.hpp"
#include "emu/exec/execution.hpp"
#include "emu/exec/group_starter.hpp"
#include "emu/exec/wave_runner.hpp"

namespace gcn::emu {

/// What the host threads of one launch have in common.
struct SharedLaunch {
  SharedLaunch(Dispatch launch, const AddressSpace& global, Gds& data_share, std::vector<Observer*> tools);

  const Dispatch dispatch;
  const Occupancy occupancy;
  const StepSettings settings;
  const GroupStarter starter;
  const AddressSpace& memory;
  Gds& gds;
  const std::vector<Observer*> observers;
  /// No turn of a wave has more instructions than this.
  const uint64_t longest_turn;
  /// Nor has any of a workgroup.
  const uint64_t longest_group_turn;

  /// Nothing but the kernel will look at the registers of waves that begin now.
  bool registers_are_unseen = false;

  std::optional<EndedWave> first_wave;
  std::mutex fault_mutex;
  std::optional<Fault> fault;
  /// Makes every thread stop soon: for a pause, or after a fault.
  std::atomic<bool> stop = false;
  /// Not 0 when a worker has given this many turns without seeing a workgroup end. Threads then stop for a
  /// look.
  std::atomic<uint64_t> suspicious_turns = 0;
};

/// One host thread's part of the dispatcher: it begins workgroups, and passes the turn among their waves.
class alignas(64) Worker {
 public:
  /// `observers` are the launch's, or one member of their team. `thread` counts from 0.
  Worker(SharedLaunch& launch, std::vector<Observer*> observers, size_t thread);
  ~Worker();

  /// These two are for a member of a team that has no workgroup under way. The first frees on its own thread
  /// what would else be left to a single one.
  void forget_observer() { runner_->forget_observers(); }
  void change_observer(Observer& observer);

  /// The workgroup in a slot, made to begin if it has not.
  Workgroup& group_in(ComputeUnit& unit, uint32_t slot);

  /// Runs the unit's current workgroup. True if its turn is over and the unit has moved on; false if it
  /// stopped early, because the launch must stop or this worker's instructions reached `stop_at`.
  bool run_group_turn(ComputeUnit& unit, uint64_t stop_at) {
    size_t only = 0;
    return run_group_turns({&unit, 1}, only, 1, stop_at);
  }
  /// The same for `units[current]`. While workgroups end in their first turn, it may go on around the ring of
  /// units. `current` moves past each one whose turn is over.
  bool run_group_turns(std::span<ComputeUnit> units, size_t& current, uint32_t most_turns, uint64_t stop_at);
  /// A sweep of so many waves is no longer than one workgroup's turn.
  static constexpr uint32_t kMostTurnsAtOnce = kGroupTurn / jit::kMostInSweep;

  void set_only_thread(bool is_only) { runner_->set_only_thread(is_only); }
  std::chrono::nanoseconds take_time_lost_to_locks() { return runner_->take_time_lost_to_locks(); }

  Statistics statistics() const { return {workgroups_, waves_, runner_->instructions(), waves_swept_}; }
  /// Before any wave has begun: in the kernel's last launch, or else 0.
  uint64_t instructions_per_wave() const {
    return waves_ != 0 ? runner_->instructions() / waves_ : runner_->last_instructions_per_wave;
  }
  size_t sites_decoded() const { return runner_->sites_decoded(); }
  uint64_t groups_finished() const { return groups_finished_.load(std::memory_order_relaxed); }
  void reset_counts(const Statistics& statistics, uint64_t groups_finished);

 private:
  enum class Progress : uint8_t { turn_goes_on, turn_is_over, has_stopped };

  void begin(Workgroup& group, std::span<std::byte> window, const GroupStarter::Economy& economy) {
    launch_.starter.start(group, window, economy);
    ++workgroups_;
    waves_ += group.waves.size();
  }
  bool run_waves(ComputeUnit& unit, uint64_t stop_at);
  void run_wave(Workgroup& group, std::span<std::byte> lds, uint64_t stop_at);
  /// Passes the turn on, if that of the current wave is over.
  Progress after_wave(ComputeUnit& unit, Workgroup& group);
  void report_end_or_fault(const Running& now);
  /// False if every wave has ended.
  bool pass_turn(Workgroup& group) const;
  void retire(ComputeUnit& unit) {
    unit.retire_current();
    count_finished(1);
  }
  void count_finished(uint32_t groups) {
    turns_since_end_ = 0;
    groups_finished_.store(groups_finished() + groups, std::memory_order_relaxed);
  }

  // These are in short_groups.cpp.
  bool may_begin_compiled(const ComputeUnit& unit, uint64_t stop_at) const;
  bool prepare_compiled_starts();
  bool run_short_groups(std::span<ComputeUnit> units, size_t& current, uint32_t turns_left, uint64_t stop_at);
  /// How many of the next turns begin workgroups of one size that follow each other in X.
  uint32_t groups_to_sweep(std::span<const ComputeUnit> units, size_t current, uint32_t most) const;
  /// Retires the workgroups that end in it. Gives the waves that have ended of the one that is current then.
  jit::Swept sweep(std::span<ComputeUnit> units, size_t& current, uint32_t& turns_left);
  /// For a workgroup that has not ended in compiled code.
  bool go_on_in_unit(ComputeUnit& unit, std::span<const std::byte> window, uint64_t stop_at);

  SharedLaunch& launch_;
  std::vector<Observer*> observers_;
  size_t thread_;
  /// Null where tools watch for which nothing can be kept: see Observer::way_of_guarding.
  CodeCache* cache_;
  std::unique_ptr<WaveRunner> runner_;
  std::optional<GroupStarter::Economy> economy_;
  /// These four are for workgroups that begin in compiled code.
  std::optional<GroupStarter::Economy> compiled_economy_;
  std::vector<Lanes> own_window_;
  uint64_t groups_until_sweep_ = 0;
  uint32_t sweep_backoff_ = 0;
  /// The storage of the last workgroup that ended, which is still in the host's cache.
  std::unique_ptr<Workgroup> spare_;
  uint64_t workgroups_ = 0;
  uint64_t waves_ = 0;
  uint64_t waves_swept_ = 0;
  uint64_t turns_since_end_ = 0;
  std::atomic<uint64_t> groups_finished_ = 0;
};

}  // namespace gcn::emu
