#include "emu/exec/execution.hpp"

#include <sched.h>

#include <algorithm>
#include <cfenv>
#include <utility>

#include <fmt/core.h>

#include "emu/exec/compute_unit.hpp"
#include "emu/exec/deadlock.hpp"
#include "emu/exec/parallel_run.hpp"
#include "emu/exec/team_run.hpp"
#include "emu/exec/worker.hpp"
#include "emu/state/host_listener.hpp"

namespace gcn::emu {

struct Snapshot {
  std::vector<std::shared_ptr<const ComputeUnit::Saved>> units;
  size_t current_unit = 0;
  Statistics statistics;
  uint64_t groups_finished = 0;
  Gds::Contents gds;
  std::optional<EndedWave> first_wave;
  std::optional<Fault> fault;
  std::any host;
};

namespace {

/// A launch runs this far on one thread. A small one thus starts no threads, and is always the same.
constexpr uint64_t kInstructionsBeforeThreads = 100'000;
/// A launch that looks far larger after this many workgroups starts its threads sooner. A fault in these
/// first workgroups is still the one that is shown.
constexpr uint64_t kGroupsBeforeThreads = 2;
/// Threads that have hindered each other are tried again after so many times the work that they did.
constexpr uint64_t kTimesLongerAlone = 32;

/// A program that embeds the emulator may round or flush in its own way.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

uint32_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<uint32_t>(CPU_COUNT(&cores)) : 1;
}

}  // namespace

class Execution::Engine {
 public:
  Engine(Dispatch dispatch, const AddressSpace& memory, Gds& gds, std::vector<Observer*> observers)
      : launch(std::move(dispatch), memory, gds, std::move(observers)) {
    make_units();
    const size_t threads = launch.observers.empty() ? usable_threads() : 1;
    do {
      workers.push_back(std::make_unique<Worker>(launch, launch.observers, workers.size()));
    } while (workers.size() < threads);
    form_team();
  }

  Statistics statistics() const {
    Statistics sum = team ? team->statistics() : Statistics();
    for (const std::unique_ptr<Worker>& worker : workers) sum += worker->statistics();
    return sum;
  }

  /// Gives false for a pause. Otherwise the launch has ended, or must begin again on one thread.
  bool run_team() {
    bool has_failed = false;
    do {
      team->run();
      has_failed = team->has_failed() || may_wait_for_others();
    } while (!has_failed && look_for_deadlock() && !launch.fault && !launch.stop);
    has_failed = has_failed || launch.fault || statistics().wave_instructions > launch.dispatch.max_steps;
    if (!has_failed && unit_to_run() != nullptr) return false;
    if (has_failed || !team_on_trial->succeeded()) undo_team();
    team_on_trial = nullptr;
    return true;
  }

  void undo_team() {
    team->undo();
    team_on_trial = nullptr;
    make_units();
    launch.first_wave.reset();
    if (std::exchange(launch.fault, std::nullopt)) launch.stop = false;
    launch.suspicious_turns = 0;
  }

  /// The unit whose turn it is when one thread runs them all; null if all are idle.
  ComputeUnit* unit_to_run() {
    for (size_t tried = 0; tried < units.size(); ++tried) {
      if (!units[current_unit].is_idle()) return &units[current_unit];
      select_next_unit();
    }
    return nullptr;
  }

  /// `is_enough` is asked after at most `turns_at_once` turns of workgroups.
  template <class IsEnough>
  void run_in_order(uint64_t instruction_count, uint32_t turns_at_once, IsEnough is_enough) {
    Worker& worker = *workers.front();
    const uint64_t elsewhere = statistics().wave_instructions - worker.statistics().wave_instructions;
    const uint64_t stop_at =
        std::max(std::min(instruction_count, launch.dispatch.max_steps), elsewhere) - elsewhere;
    worker.set_only_thread(true);
    while (unit_to_run() != nullptr && !launch.fault) {
      if (!worker.run_group_turns(units, current_unit, turns_at_once, stop_at)) break;
      look_for_deadlock();
      if (is_enough()) break;
    }
    worker.set_only_thread(false);
  }

  void run_on_all_threads(uint64_t instruction_count) {
    const uint64_t groups = launch.dispatch.total_groups();
    run_in_order(instruction_count, 1, [&] {
      const Statistics done = statistics();
      return done.wave_instructions >= kInstructionsBeforeThreads ||
             (done.workgroups >= kGroupsBeforeThreads &&
              groups > 10 * kInstructionsBeforeThreads * done.workgroups / (done.wave_instructions + 1));
    });
    const uint64_t end = std::min(instruction_count, launch.dispatch.max_steps);
    while (!launch.fault && !launch.stop && unit_to_run() != nullptr) {
      const uint64_t begin = statistics().wave_instructions, finished = groups_finished();
      const bool is_contended = run_in_parallel(launch, units_in_use(), workers, end - begin);
      const bool has_looked = look_for_deadlock();
      if (!has_looked && !is_contended) return;
      // Unless some have ended since the last time, the oldest may be the ones that wait.
      const bool may_reorder = groups_finished() != finished_at_reordering_;
      if (launch.fault || !(is_contended || (may_reorder && waits_in_a_chain(groups_finished() - finished))))
        continue;
      if (may_reorder) select_oldest_groups();
      const uint64_t now = statistics().wave_instructions;
      run_in_order(std::min(end, now + kTimesLongerAlone * (now - begin)), Worker::kMostTurnsAtOnce,
                   [] { return false; });
    }
  }

  /// Gives whether a worker had asked for that.
  bool look_for_deadlock() {
    // A loop that waits for nothing is how people hold a wave, to see with Ctrl-C where it has got. They get
    // some seconds.
    constexpr uint64_t kTurnsForIdleLoops = 1 << 15;
    if (launch.suspicious_turns.load(std::memory_order_relaxed) == 0) return false;
    const uint64_t turns = launch.suspicious_turns.exchange(0);
    if (is_stepped || launch.fault) return true;
    launch.fault = find_deadlock(launch, units, groups_finished(), turns >= kTurnsForIdleLoops);
    return true;
  }

  uint64_t groups_finished() const {
    uint64_t finished = team ? team->groups_finished() : 0;
    for (const std::unique_ptr<Worker>& worker : workers) finished += worker->groups_finished();
    return finished;
  }

  std::optional<Residency> find_resident(uint64_t number) const {
    for (const Residency& residency : units[number % units.size()].residents()) {
      if (residency.number == number) return residency;
    }
    return std::nullopt;
  }

  SharedLaunch launch;
  std::vector<ComputeUnit> units;
  std::vector<std::unique_ptr<Worker>> workers;
  std::optional<TeamRun> team;
  /// Null once its trial has ended.
  Team* team_on_trial = nullptr;
  size_t current_unit = 0;
  MemoryTally snapshot_tally;
  /// Who steps a launch may change its memory, and so free waves that are stuck.
  bool is_stepped = true;

 private:
  void make_units() {
    ComputeUnit::Share share{.units = launch.dispatch.compute_units,
                             .total_groups = launch.dispatch.total_groups(),
                             .slots = launch.occupancy.workgroups_per_unit,
                             .window_bytes = launch.occupancy.limit(Resource::lds).allocated};
    units.clear();
    for (; share.index < share.units; ++share.index) units.emplace_back(share);
    current_unit = 0;
  }

  std::span<ComputeUnit> units_in_use() {
    return std::span(units).first(std::min<uint64_t>(units.size(), launch.dispatch.total_groups()));
  }

  size_t usable_threads() {
    const size_t wanted = launch.dispatch.threads != 0 ? launch.dispatch.threads : usable_cores();
    return std::min(wanted, units_in_use().size());
  }

  /// Whether it has made no progress for long, and something that it keeps off the device might free it.
  bool may_wait_for_others() const {
    constexpr uint64_t kManyTurns = 4096;
    const Dispatch& dispatch = launch.dispatch;
    return launch.suspicious_turns >= kManyTurns && dispatch.may_change_from_outside &&
           dispatch.may_change_from_outside(dispatch.entry);
  }

  // What the host does for a kernel cannot be undone.
  void form_team() {
    if (launch.observers.size() != 1 || !launch.dispatch.may_run_unbroken || launch.dispatch.host != nullptr)
      return;
    const size_t threads = usable_threads();
    team_on_trial = threads > 1 ? launch.observers.front()->form_team() : nullptr;
    if (team_on_trial != nullptr) team.emplace(launch, *team_on_trial, units_in_use(), threads);
  }

  /// Where each workgroup waits for the one before it, threads only spin, and lose the order in which one
  /// thread would never wait.
  bool waits_in_a_chain(uint64_t finished_on_threads) {
    return finished_on_threads <= 2 * units.size() && do_youngest_wait(launch, units);
  }

  void select_oldest_groups() {
    finished_at_reordering_ = groups_finished();
    uint64_t lowest = UINT64_MAX;
    for (ComputeUnit& unit : units) {
      if (unit.is_idle()) continue;
      const Residency oldest = std::ranges::min(unit.residents(), {}, &Residency::number);
      unit.select(oldest.slot);
      lowest = std::min(lowest, oldest.number);
    }
    current_unit = lowest % units.size();
  }

  void select_next_unit() { current_unit = current_unit + 1 == units.size() ? 0 : current_unit + 1; }

  uint64_t finished_at_reordering_ = 0;
};

Execution::Execution(Dispatch dispatch, const AddressSpace& memory, Gds& gds,
                     std::vector<Observer*> observers)
    : engine_(std::make_unique<Engine>(std::move(dispatch), memory, gds, std::move(observers))) {}

Execution::~Execution() = default;

Outcome Execution::run(uint64_t time_slice) {
  const uint64_t begin = statistics().wave_instructions;
  uint64_t end = begin + std::min(time_slice, UINT64_MAX - begin);
  engine_->launch.registers_are_unseen =
      std::ranges::none_of(engine_->launch.observers, &Observer::shows_registers);
  engine_->is_stepped = false;
  if (engine_->team_on_trial != nullptr) {
    const DefaultFloatEnvironment float_environment;
    if (!engine_->run_team()) {
      engine_->launch.stop = false;
      return Outcome::paused;
    }
  }
  if (engine_->workers.size() > 1) {
    const DefaultFloatEnvironment float_environment;
    engine_->run_on_all_threads(end);
    // What the threads have left of a slice is not worth running on one of them.
    const uint64_t reached = statistics().wave_instructions;
    if (end < dispatch().max_steps && reached - begin > time_slice / 2) end = reached;
  }
  return run_until(end);
}

Outcome Execution::run_until(uint64_t instruction_count) {
  const DefaultFloatEnvironment float_environment;
  SharedLaunch& launch = engine_->launch;
  if (engine_->team_on_trial != nullptr) engine_->undo_team();
  engine_->run_in_order(instruction_count, Worker::kMostTurnsAtOnce, [] { return false; });
  launch.stop = false;
  launch.registers_are_unseen = false;
  engine_->is_stepped = true;
  if (launch.fault) return Outcome::faulted;
  if (engine_->unit_to_run() == nullptr) return Outcome::finished;
  if (statistics().wave_instructions < launch.dispatch.max_steps) return Outcome::paused;
  launch.fault = Fault{FaultKind::step_limit,
                       fmt::format("stopped at the limit of {} wave instructions", launch.dispatch.max_steps),
                       wave_places()};
  return Outcome::faulted;
}

void Execution::pause() { engine_->launch.stop = true; }
const Dispatch& Execution::dispatch() const { return engine_->launch.dispatch; }
const std::optional<Fault>& Execution::fault() const { return engine_->launch.fault; }
Statistics Execution::statistics() const { return engine_->statistics(); }
size_t Execution::team_size() const { return engine_->team ? engine_->team->size() : 0; }
const std::optional<EndedWave>& Execution::first_wave() const { return engine_->launch.first_wave; }
LdsPool& Execution::lds_pool(uint32_t compute_unit) { return engine_->units.at(compute_unit).pool(); }

uint64_t Execution::groups_finished() const { return engine_->groups_finished(); }

std::vector<Residency> Execution::residents() const { return residents_of(engine_->units); }

Workgroup* Execution::workgroup(uint64_t number) {
  const std::optional<Residency> residency = engine_->find_resident(number);
  if (!residency) return nullptr;
  return &engine_->workers.front()->group_in(engine_->units[residency->compute_unit], residency->slot);
}

std::vector<Place> Execution::wave_places() const {
  std::vector<Place> places;
  for (const Residency& residency : residents()) {
    const Workgroup* group = engine_->units[residency.compute_unit].peek(residency.slot);
    if (group == nullptr) continue;
    for (const Wave& wave : group->waves) {
      // A waiting wave is shown at its s_barrier, which it has already executed.
      const uint64_t pc = wave.status == WaveStatus::at_barrier ? wave.pc - sizeof(uint32_t) : wave.pc;
      if (wave.status != WaveStatus::ended) places.push_back(wave.place(pc, wave.exec()));
    }
  }
  return places;
}

Workgroup* Execution::next_to_run() {
  ComputeUnit* unit = engine_->unit_to_run();
  return unit != nullptr ? &engine_->workers.front()->group_in(*unit, unit->current_slot()) : nullptr;
}

bool Execution::give_turn_to(uint64_t group_number, uint32_t wave) {
  Workgroup* group = workgroup(group_number);
  if (group == nullptr || wave >= group->waves.size() || group->waves[wave].status != WaveStatus::running) {
    return false;
  }
  engine_->current_unit = group->residency.compute_unit;
  engine_->units[engine_->current_unit].select(group->residency.slot);
  group->turn_left = kGroupTurn;
  group->begin_turn_of(group->waves[wave]);
  return true;
}

std::shared_ptr<const Snapshot> Execution::save() {
  const SharedLaunch& launch = engine_->launch;
  auto snapshot = std::make_unique<Snapshot>(Snapshot{.current_unit = engine_->current_unit,
                                                      .statistics = statistics(),
                                                      .groups_finished = groups_finished(),
                                                      .gds = launch.gds.contents,
                                                      .first_wave = launch.first_wave,
                                                      .fault = launch.fault});
  if (launch.dispatch.host != nullptr) snapshot->host = launch.dispatch.host->save();
  for (ComputeUnit& unit : engine_->units) snapshot->units.push_back(unit.save(engine_->snapshot_tally));
  return engine_->snapshot_tally.share(std::move(snapshot), sizeof(Snapshot));
}

void Execution::restore(const Snapshot& snapshot) {
  for (size_t index = 0; index < snapshot.units.size(); ++index)
    engine_->units[index].restore(*snapshot.units[index]);
  engine_->current_unit = snapshot.current_unit;
  for (const std::unique_ptr<Worker>& worker : engine_->workers) worker->reset_counts({}, 0);
  engine_->workers.front()->reset_counts(snapshot.statistics, snapshot.groups_finished);
  engine_->launch.gds.contents = snapshot.gds;
  engine_->launch.first_wave = snapshot.first_wave;
  engine_->launch.fault = snapshot.fault;
  if (dispatch().host != nullptr) dispatch().host->restore(snapshot.host);
}

size_t Execution::snapshot_bytes() const { return engine_->snapshot_tally.total(); }

}  // namespace gcn::emu
