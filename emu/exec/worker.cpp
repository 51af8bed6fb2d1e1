#include "emu/exec/worker.hpp"

#include <algorithm>
#include <bit>
#include <exception>
#include <utility>

#include "emu/exec/code_cache.hpp"

namespace gcn::emu {
namespace {

/// A small launch would not earn back the search for registers that need no garbage.
constexpr uint64_t kGroupsBeforeAnalysis = 256;

/// A search for a deadlock costs about as much as ten turns.
bool is_time_to_suspect(uint64_t turns) {
  return turns % 4096 == 0 || (turns >= 64 && std::has_single_bit(turns));
}

}  // namespace

SharedLaunch::SharedLaunch(Dispatch launch, const AddressSpace& global, Gds& data_share,
                           std::vector<Observer*> tools)
    : dispatch(std::move(launch)),
      occupancy(occupancy_of(dispatch.target, dispatch.demand())),
      settings(step_settings_of(dispatch)),
      starter(dispatch, occupancy),
      memory(global),
      gds(data_share),
      observers(std::move(tools)),
      longest_turn(longest_turn_for(global.code_bytes() / sizeof(uint32_t))),
      longest_group_turn(longest_group_turn_for(longest_turn, occupancy.waves_per_group)) {}

Worker::Worker(SharedLaunch& launch, std::vector<Observer*> observers, size_t thread)
    : launch_(launch),
      observers_(std::move(observers)),
      thread_(thread),
      cache_(observers_.empty() || (observers_.size() == 1 && observers_.front()->way_of_guarding())
                 ? launch.dispatch.code_cache.get()
                 : nullptr),
      runner_(cache_ != nullptr ? cache_->take(launch.dispatch, observers_, thread) : nullptr) {
  if (!runner_) {
    runner_ =
        std::make_unique<WaveRunner>(launch.dispatch, launch.settings, launch.memory, launch.gds, observers_);
  }
  runner_->begin_launch(launch.dispatch, launch.occupancy, observers_);
}

Worker::~Worker() {
  runner_->last_instructions_per_wave = instructions_per_wave();
  if (cache_ != nullptr && std::uncaught_exceptions() == 0) cache_->keep(std::move(runner_), thread_);
}

void Worker::change_observer(Observer& observer) {
  const uint64_t instructions = runner_->instructions();
  observers_ = {&observer};
  runner_->begin_launch(launch_.dispatch, launch_.occupancy, observers_);
  runner_->set_instructions(instructions);
}

void Worker::reset_counts(const Statistics& statistics, uint64_t groups_finished) {
  workgroups_ = statistics.workgroups;
  waves_ = statistics.waves;
  waves_swept_ = statistics.waves_swept;
  runner_->set_instructions(statistics.wave_instructions);
  groups_finished_ = groups_finished;
}

Workgroup& Worker::group_in(ComputeUnit& unit, uint32_t slot) {
  std::unique_ptr<Workgroup>& group = unit.group_in(slot);
  if (group) return *group;
  group = spare_ ? std::move(spare_) : std::make_unique<Workgroup>();
  group->residency = unit.residency(slot);
  if (launch_.registers_are_unseen && workgroups_ >= kGroupsBeforeAnalysis && !economy_)
    economy_ = launch_.starter.economy_for(runner_->fresh_registers(launch_.dispatch));
  begin(*group, unit.window_of(slot),
        launch_.registers_are_unseen && economy_ ? *economy_ : GroupStarter::Economy());
  for (Observer* observer : observers_) observer->group_begins(*group);
  return *group;
}

bool Worker::run_waves(ComputeUnit& unit, uint64_t stop_at) {
  Workgroup& group = group_in(unit, unit.current_slot());
  const std::span<std::byte> lds = unit.window_of(unit.current_slot());
  while (runner_->instructions() < stop_at && !launch_.stop.load(std::memory_order_relaxed)) {
    run_wave(group, lds, stop_at);
    const Progress progress = after_wave(unit, group);
    if (progress != Progress::turn_goes_on) return progress == Progress::turn_is_over;
  }
  return false;
}

void Worker::run_wave(Workgroup& group, std::span<std::byte> lds, uint64_t stop_at) {
  const uint64_t room = stop_at - runner_->instructions();
  if (!observers_.empty() || room <= launch_.longest_turn) {
    runner_->run_carefully(group, lds, stop_at, launch_.stop);
  } else if (group.residency.number != 0 && room > launch_.longest_group_turn) {
    runner_->run_many_turns(group, lds);
  } else {
    // The state of the very first wave is kept at the moment when it ends.
    const bool is_first = group.residency.number == 0 && group.current_wave == 0;
    runner_->run_turns(group, lds, is_first ? 0 : stop_at - launch_.longest_turn);
  }
}

Worker::Progress Worker::after_wave(ComputeUnit& unit, Workgroup& group) {
  const Wave& wave = group.waves[group.current_wave];
  if (wave.status == WaveStatus::running) return Progress::has_stopped;
  if (wave.status >= WaveStatus::ended)
    report_end_or_fault({group, wave, unit.window_of(unit.current_slot())});
  if (wave.status == WaveStatus::faulted) return Progress::has_stopped;
  if (!pass_turn(group)) {
    for (Observer* observer : observers_) observer->group_ends(group);
    spare_ = std::move(unit.group_in(unit.current_slot()));
    retire(unit);
    return Progress::turn_is_over;
  }
  if (group.turn_left > 0 || group.current_wave > wave.index) return Progress::turn_goes_on;
  group.turn_left = kGroupTurn;
  if (is_time_to_suspect(++turns_since_end_)) launch_.suspicious_turns = turns_since_end_;
  unit.select_next();
  return Progress::turn_is_over;
}

void Worker::report_end_or_fault(const Running& now) {
  if (now.group.residency.number == 0 && now.wave.index == 0) [[unlikely]] {
    launch_.first_wave = EndedWave{now.wave, {now.lds.begin(), now.lds.end()}};
  }
  if (now.wave.status == WaveStatus::faulted) {
    Fault fault = runner_->take_fault();
    const std::lock_guard lock(launch_.fault_mutex);
    if (!launch_.fault) launch_.fault = std::move(fault);
    launch_.stop = true;
  } else {
    for (Observer* observer : observers_) observer->wave_ends(now);
  }
}

bool Worker::pass_turn(Workgroup& group) const {
  group.end_turn_of(group.waves[group.current_wave]);
  Wave* const next = group.next_in_turn();
  if (next == nullptr) return false;
  if (next->status == WaveStatus::at_barrier) {
    for (Observer* observer : observers_) observer->barrier_releases(group);
    group.release_barrier();
  }
  group.begin_turn_of(*next);
  return true;
}

}  // namespace gcn::emu
