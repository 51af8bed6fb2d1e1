// History is searched one interval between checkpoints at a time, the latest first. Each is run forwards.
#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include "emu/debug/session/travel.hpp"

namespace gcn::debug {
namespace {

/// Remembers the last reason to stop that it meets.
class LatestTrigger : public StopPolicy {
 public:
  explicit LatestTrigger(const Travel& travel)
      : timeline_(travel.debuggee.timeline()), triggers_(travel.debuggee, travel.breakpoints, travel.types) {}

  bool stops_before(const emu::Running& now, const emu::Site& site) override {
    if (triggers_.has_breakpoint_at(site))
      note(Stop::Reason::breakpoint, now, triggers_.breakpoints_hit(now, site));
    if (triggers_.has_watchpoints()) triggers_.before(now);
    return false;
  }

  void on_access(const emu::Running& now, const emu::Site& /*site*/, const emu::Access& access) override {
    if (triggers_.has_watchpoints()) triggers_.on_access(now, access);
  }

  bool stops_after(const emu::Running& now, const emu::Site& site) override {
    if (triggers_.has_watchpoints())
      note(Stop::Reason::watchpoint, now, triggers_.watchpoints_hit(now, site));
    return false;
  }

  std::optional<uint64_t> time;
  Stop stop;

 private:
  void note(Stop::Reason reason, const emu::Running& now, std::vector<Hit> hits) {
    if (hits.empty()) return;
    if (time != timeline_.now()) stop = {.wave = WaveId::of(now)};
    time = timeline_.now();
    stop.reason = reason;
    for (Hit& hit : hits) stop.hits.push_back(std::move(hit));
  }

  const Timeline& timeline_;
  Triggers triggers_;
};

class VisitCollector : public StopPolicy {
 public:
  VisitCollector(const Debuggee& debuggee, WaveId wave, uint64_t executed_until)
      : debuggee_(debuggee), wave_(wave), executed_until_(executed_until) {}

  bool stops_before(const emu::Running& now, const emu::Site& /*site*/) override {
    if (WaveId::of(now) != wave_) return false;
    visits.push_back(Visit::of(debuggee_, debuggee_.view(now)));
    return now.wave.executed + 1 == executed_until_;
  }

  std::vector<Visit> visits;

 private:
  const Debuggee& debuggee_;
  WaveId wave_;
  uint64_t executed_until_;
};

Stop stop_at_time(const Debuggee& debuggee, uint64_t time, Stop::Reason reason) {
  debuggee.timeline().go_to(time);
  return {.reason = reason, .wave = debuggee.next_wave().value_or(WaveId{})};
}

bool is_cut_short(const Travel& travel) { return travel.interruption && travel.interruption(); }

}  // namespace

Stop travel_backwards(const Travel& travel) {
  const Debuggee& debuggee = travel.debuggee;
  Timeline& timeline = debuggee.timeline();
  // The search need not go past the latest finding, whose time is known.
  const auto later_error = timeline.checker().errors().lower_bound(timeline.now());
  const uint64_t error_time =
      later_error == timeline.checker().errors().begin() ? 0 : std::prev(later_error)->first;
  const uint64_t floor = std::max(error_time, timeline.checkpoints().earliest_time());
  const bool ends_at_error = later_error != timeline.checker().errors().begin() && floor == error_time;

  for (uint64_t end = timeline.now(); end > floor && !travel.breakpoints.empty();) {
    timeline.go_to_checkpoint_before(end);
    const uint64_t begin = timeline.now();
    LatestTrigger latest(travel);
    timeline.run(latest, end, {});
    if (latest.time && latest.time >= floor) {
      timeline.go_to(*latest.time);
      add_findings_at(timeline, *latest.time, latest.stop);
      return latest.stop;
    }
    end = begin;
    if (end > floor && is_cut_short(travel)) return stop_at_time(debuggee, end, Stop::Reason::interrupt);
  }
  Stop stop = stop_at_time(debuggee, floor, Stop::Reason::start_of_history);
  if (ends_at_error) add_findings_at(timeline, floor, stop);
  return stop;
}

Stop step_backwards(const Travel& travel, StepPlan step, uint64_t executed) {
  const Debuggee& debuggee = travel.debuggee;
  Timeline& timeline = debuggee.timeline();
  uint64_t earliest_visit = timeline.now();
  for (uint64_t end = timeline.now(); executed > 0 && end > timeline.checkpoints().earliest_time();) {
    timeline.go_to_checkpoint_before(end);
    const uint64_t interval_end = std::exchange(end, timeline.now());
    // With many waves resident, this one did not run in most intervals.
    const emu::Workgroup* group = timeline.execution().workgroup(step.wave.group);
    if (group != nullptr && group->waves[step.wave.wave].executed == executed) continue;

    VisitCollector collector(debuggee, step.wave, executed);
    timeline.run(collector, interval_end, {});
    for (const auto& visit : std::views::reverse(collector.visits)) {
      if (step.rule.has_gone_back_enough(visit))
        return stop_at_time(debuggee, step.rule.found()->time, Stop::Reason::step);
      earliest_visit = visit.time;
      executed = visit.executed;
    }
    if (is_cut_short(travel)) return stop_at_time(debuggee, earliest_visit, Stop::Reason::interrupt);
  }
  if (step.rule.is_complete()) return stop_at_time(debuggee, step.rule.found()->time, Stop::Reason::step);
  Stop stop = stop_at_time(debuggee, earliest_visit, Stop::Reason::start_of_history);
  stop.wave = step.wave;
  return stop;
}

}  // namespace gcn::debug
