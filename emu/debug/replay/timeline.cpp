#include "emu/debug/replay/timeline.hpp"

#include <algorithm>
#include <utility>

#include "emu/semantics/memory/access.hpp"

namespace gcn::debug {

Timeline::Timeline(emu::Launch& launch, emu::Tool* checker, const HistoryLimits& limits)
    : launch_(launch), limits_(limits), gate_(launch, checker) {}

void Timeline::start(emu::Execution& execution) {
  execution_ = &execution;
  checkpoints_.emplace(execution, limits_);
  add_checkpoint();
  if (emu::Hostcalls* hostcalls = launch_.hostcalls())
    hostcalls->notify_of_stores([this](uint64_t address, uint64_t count) { preserve(address, count); });
}

void Timeline::add_checkpoint() {
  checkpoints_->add(
      {time_, execution_->save(), calls_, interventions_done_, UndoLog(launch_.device().memory())});
}

void Timeline::rewind_to(uint64_t time) {
  const Checkpoint& checkpoint = checkpoints_->rewind_to(time);
  time_ = checkpoint.time;
  calls_ = checkpoint.calls;
  interventions_done_ = checkpoint.interventions;
  repeat_due_interventions();
}

void Timeline::repeat_due_interventions() {
  while (interventions_done_ < interventions_.size() && interventions_[interventions_done_].time <= time_) {
    interventions_[interventions_done_++].change();
  }
}

emu::Outcome Timeline::run_one_interval(uint64_t until) {
  const uint64_t next_checkpoint = checkpoints_->latest().time + limits_.interval;
  if (interventions_done_ < interventions_.size())
    until = std::min(until, interventions_[interventions_done_].time);
  const emu::Outcome outcome = execution_->run_until(std::min(until, next_checkpoint));
  if (outcome == emu::Outcome::paused) {
    // The instruction may run much later, after other waves. Observers must get `before` for it again then.
    execution_->next_to_run()->announced_waves = 0;
    if (time_ >= next_checkpoint || (has_stored_much() && time_ > checkpoints_->latest().time))
      add_checkpoint();
  }
  repeat_due_interventions();
  return outcome;
}

RunEnd Timeline::advance(uint64_t until, const Interruption& interruption) {
  is_stopping_ = false;
  while (time_ < until) {
    const emu::Outcome outcome = run_one_interval(until);
    if (outcome != emu::Outcome::paused) knows_its_end_ = true;
    if (outcome == emu::Outcome::faulted) return RunEnd::faulted;
    if (is_stopping_) return RunEnd::stopped;
    if (outcome == emu::Outcome::finished) return RunEnd::finished;
    if (interruption && interruption()) return RunEnd::interrupted;
  }
  return RunEnd::arrived;
}

void Timeline::replay(uint64_t until) { advance(until, {}); }

void Timeline::go_to(uint64_t time) {
  if (time < time_ || execution_->fault()) rewind_to(time);
  replay(time);
}

RunEnd Timeline::run(StopPolicy& policy, uint64_t until, const Interruption& interruption) {
  error_time_.reset();
  policy_ = &policy;
  const RunEnd end = advance(until, interruption);
  policy_ = nullptr;
  if (end == RunEnd::faulted) {
    fault_ = *execution_->fault();
    go_to(time_);
    return end;
  }
  if (!error_time_) return end;
  go_to(*error_time_);
  return RunEnd::found_error;
}

void Timeline::intervene(std::function<void()> change) {
  interventions_.resize(interventions_done_);
  if (gate_.has_seen(time_)) check_again();
  knows_its_end_ = false;
  interventions_.push_back({time_, std::move(change)});
  repeat_due_interventions();
}

/// After the user has changed the past, what the checker saw from then on is void. It starts again from time
/// 0.
void Timeline::check_again() {
  if (checkpoints_->earliest_time() > 0) {
    gate_.give_up_at(time_);
    notices_.emplace_back("--check is off for the rest of this launch: history no longer reaches its start");
    return;
  }
  const uint64_t present = time_;
  rewind_to(0);
  gate_.restart();
  replay(present);
}

void Timeline::stop_run() {
  is_stopping_ = true;
  execution_->pause();
}

void Timeline::on_finding(const emu::Finding& finding) {
  if (finding.severity != Severity::error) {
    if (policy_ != nullptr) notices_.push_back(emu::render(finding));
    return;
  }
  const uint64_t time = gate_.record(finding);
  if (policy_ == nullptr) return;
  error_time_ = time;
  // An instruction under way is to complete, so that the checker sees the whole of it once.
  if (time < time_) stop_run();
}

std::vector<std::string> Timeline::take_notices() { return std::exchange(notices_, {}); }

emu::Interest Timeline::subscribe(const emu::Site& site) {
  gate_.subscribe(site);
  if (changes_call_stack_.size() <= site.number) changes_call_stack_.resize(site.number + 1);
  changes_call_stack_[site.number] = emu::may_call_or_return(site.instruction.op) ? 1 : 0;
  return {.before = true, .accesses = true, .after = true};
}

void Timeline::before(const emu::Running& now, const emu::Site& site) {
  if (policy_ != nullptr && policy_->stops_before(now, site)) {
    stop_run();
  } else {
    gate_.before(time_, now, site);
  }
}

void Timeline::on_access(const emu::Running& now, const emu::Site& site, const emu::Access& access) {
  if (access.space == emu::Space::global && access.writes()) {
    UndoLog& undo = checkpoints_->latest().undo;
    emu::for_each_lane(access.performed(),
                       [&](unsigned lane) { undo.preserve(access.address[lane], access.bytes); });
    if (has_stored_much()) execution_->pause();
  }
  if (policy_ != nullptr) policy_->on_access(now, site, access);
  gate_.on_access(now, site, access);
}

void Timeline::after(const emu::Running& now, const emu::Site& site) {
  if (changes_call_stack_[site.number] != 0) calls_.follow(now, site);
  gate_.after(now, site);
  if (policy_ != nullptr && (policy_->stops_after(now, site) || error_time_)) stop_run();
  ++time_;
}

void Timeline::wave_ends(const emu::Running& now) {
  calls_.forget(WaveId::of(now));
  gate_.wave_ends(now);
}

}  // namespace gcn::debug
