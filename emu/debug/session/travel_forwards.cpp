#include <algorithm>
#include <utility>

#include "emu/debug/session/travel.hpp"

namespace gcn::debug {
namespace {

class ForwardMonitor : public StopPolicy {
 public:
  ForwardMonitor(const Travel& travel, std::optional<StepPlan> step, const SeenStops& seen)
      : travel_(travel),
        timeline_(travel.debuggee.timeline()),
        triggers_(travel.debuggee, travel.breakpoints, travel.types),
        step_(std::move(step)),
        seen_(seen) {
    expect_error_from(timeline_.now());
    if (step_) step_is_pending_ = waits_for_next_line(travel.debuggee.view(step_->wave).wave);
  }

  Stop run() {
    const RunEnd end = timeline_.run(*this, UINT64_MAX, [this] { return is_interrupted(); });
    const Debuggee& debuggee = travel_.debuggee;
    if (end == RunEnd::stopped) {
      for (const auto& [first, past_last] : stores_) stop_.stores.push_back({first, past_last});
      if (stop_.reason == Stop::Reason::wave_ended && debuggee.has_finished())
        stop_.reason = Stop::Reason::launch_ended;
      return stop_;
    }
    Stop stop{.reason = Stop::Reason::launch_ended, .wave = debuggee.next_wave().value_or(WaveId{})};
    if (end == RunEnd::interrupted) stop.reason = Stop::Reason::interrupt;
    if (end == RunEnd::found_error) add_findings_at(timeline_, timeline_.now(), stop);
    if (end == RunEnd::faulted) {
      stop.reason = Stop::Reason::fault;
      stop.findings.push_back(debuggee.launch().to_finding(timeline_.fault()));
    }
    return stop;
  }

  bool stops_before(const emu::Running& now, const emu::Site& site) override {
    const bool may_stop = triggers_.has_breakpoint_at(site) || timeline_.now() == next_error_time_;
    if (may_stop && is_stopped_by_trigger(now, site)) return true;
    if (step_is_pending_ && is_stepping(now) && ends_step(now)) return stop_for(Stop::Reason::step, now);
    if (triggers_.has_watchpoints()) triggers_.before(now);
    return false;
  }

  void on_access(const emu::Running& now, const emu::Site& /*site*/, const emu::Access& access) override {
    if (triggers_.has_watchpoints()) triggers_.on_access(now, access);
    if (is_stepping(now) && access.space == emu::Space::global && access.writes()) {
      emu::for_each_lane(access.performed(),
                         [&](unsigned lane) { note_store(access.address[lane], access.bytes); });
    }
  }

  bool stops_after(const emu::Running& now, const emu::Site& site) override {
    if (triggers_.has_watchpoints() && counts(triggers_.watchpoints_hit(now, site))) {
      return stop_for(Stop::Reason::watchpoint, now);
    }
    if (!is_stepping(now)) return false;
    if (now.wave.status == emu::WaveStatus::ended) return stop_for(Stop::Reason::wave_ended, now);
    step_is_pending_ = waits_for_next_line(now.wave);
    return !step_is_pending_ && ends_step(now) && stop_for(Stop::Reason::step, now);
  }

 private:
  bool is_stepping(const emu::Running& now) const { return step_ && step_->wave == WaveId::of(now); }

  /// A step ends at once, before any other wave runs. But the line after a barrier is reached only when
  /// the others have come.
  bool waits_for_next_line(const emu::Wave& wave) const {
    return wave.status == emu::WaveStatus::at_barrier && step_->rule.is_by_line();
  }

  bool ends_step(const emu::Running& now) {
    step_is_pending_ = false;
    Visit visit = Visit::of(travel_.debuggee, travel_.debuggee.view(now));
    visit.pc = travel_.debuggee.launch().module().to_object(now.wave.pc);
    return step_->rule.ends_at(visit);
  }

  bool is_stopped_by_trigger(const emu::Running& now, const emu::Site& site) {
    const bool has_error = timeline_.now() == next_error_time_;
    if (has_error) expect_error_from(timeline_.now() + 1);
    const auto seen = seen_.find(WaveId::of(now));
    if (seen != seen_.end() && seen->second == now.wave.executed) return false;
    const bool is_hit = (!step_ || is_stepping(now)) && counts(triggers_.breakpoints_hit(now, site));
    if (!is_hit && !has_error) return false;
    stop_for(Stop::Reason::breakpoint, now);
    add_findings_at(timeline_, timeline_.now(), stop_);
    return true;
  }

  /// Counts the hits, and keeps those that are not to be ignored. True if there are any.
  bool counts(std::vector<Hit> hits) {
    for (Hit& hit : hits) {
      Breakpoint& breakpoint = *std::ranges::find(travel_.breakpoints, hit.id, &Breakpoint::id);
      ++breakpoint.hits;
      if (breakpoint.hits_to_ignore > 0 && hit.problem.empty()) {
        --breakpoint.hits_to_ignore;
      } else {
        stop_.hits.push_back(std::move(hit));
      }
    }
    return !stop_.hits.empty();
  }

  bool stop_for(Stop::Reason reason, const emu::Running& now) {
    stop_.reason = reason;
    stop_.wave = WaveId::of(now);
    return true;
  }

  /// The checker sees no replay, so what it found the first time is looked up.
  void expect_error_from(uint64_t time) {
    const auto next = timeline_.checker().errors().lower_bound(time);
    next_error_time_ = next == timeline_.checker().errors().end() ? UINT64_MAX : next->first;
  }

  void note_store(uint64_t address, uint64_t size) {
    auto after = stores_.upper_bound(address);
    const bool extends = after != stores_.begin() && std::prev(after)->second >= address;
    uint64_t& end = extends ? std::prev(after)->second : stores_[address];
    end = std::max(end, address + size);
    for (; after != stores_.end() && after->first <= end; after = stores_.erase(after))
      end = std::max(end, after->second);
  }

  /// The front end may change the breakpoints while it is asked.
  bool is_interrupted() {
    const bool interrupted = travel_.interruption && travel_.interruption();
    triggers_.refresh();
    return interrupted;
  }

  const Travel& travel_;
  Timeline& timeline_;
  Triggers triggers_;
  std::optional<StepPlan> step_;
  /// The wave's next instruction has not been shown to the rule.
  bool step_is_pending_ = false;
  const SeenStops& seen_;
  uint64_t next_error_time_ = UINT64_MAX;
  /// The ends of disjoint ranges, by their beginning.
  std::map<uint64_t, uint64_t> stores_;
  Stop stop_;
};

/// Lets the wave run next; or, while it waits at a barrier, one that it waits for.
void give_turn_towards(const Debuggee& debuggee, WaveId wave) {
  emu::Execution& execution = debuggee.timeline().execution();
  const emu::Workgroup& group = *execution.workgroup(wave.group);
  if (group.waves[wave.wave].status != emu::WaveStatus::running) wave.wave = group.current_wave;
  if (debuggee.next_wave() == wave) return;
  debuggee.timeline().intervene([&execution, wave] { execution.give_turn_to(wave.group, wave.wave); });
}

}  // namespace

void add_findings_at(const Timeline& timeline, uint64_t time, Stop& stop) {
  const auto [first, last] = timeline.checker().errors().equal_range(time);
  for (auto error = first; error != last; ++error) stop.findings.push_back(error->second);
  if (first != last) stop.reason = Stop::Reason::finding;
}

Stop travel_forwards(const Travel& travel, std::optional<StepPlan> step, const SeenStops& seen) {
  if (step) give_turn_towards(travel.debuggee, step->wave);
  return ForwardMonitor(travel, std::move(step), seen).run();
}

}  // namespace gcn::debug
