// The part of Session that moves the launch and the focus.
#include "emu/debug/session/session.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "emu/debug/error.hpp"

namespace gcn::debug {
namespace {

/// The lane to look at after a stop, if the stop singles one out.
std::optional<unsigned> lane_to_blame(const Stop& stop, std::optional<unsigned> chosen) {
  for (const Hit& hit : stop.hits) {
    if (hit.lanes == 0 || (chosen && emu::has_lane(hit.lanes, *chosen))) continue;
    // Of several lanes that store to one address, the highest wins.
    const bool is_store = hit.old_value && hit.old_value->location && !hit.is_read;
    const bool is_whole_register =
        hit.old_value && !hit.old_value->location && !std::has_single_bit(hit.lanes);
    if (is_whole_register && !chosen) continue;
    return is_store ? std::bit_width(hit.lanes) - 1 : std::countr_zero(hit.lanes);
  }
  if (stop.findings.empty() || stop.findings.front().places.empty()) return chosen;
  const emu::SourcePlace& guilty = stop.findings.front().places.front();
  const bool singles_out =
      guilty.wave == stop.wave.wave && guilty.lanes != 0 && guilty.lanes != emu::kAllLanes;
  if (!singles_out || (chosen && emu::has_lane(guilty.lanes, *chosen))) return chosen;
  return std::countr_zero(guilty.lanes);
}

}  // namespace

void Session::attach(emu::Launch& launch, Timeline& timeline, bool more_launches_may_follow) {
  std::unique_ptr<Symbols>& symbols = symbols_[&launch.program()];
  if (!symbols) symbols = std::make_unique<Symbols>(launch.module().shared_program());
  debuggee_.emplace(launch, timeline, *symbols);
  more_launches_may_follow_ = more_launches_may_follow;
  is_still_running_ = std::exchange(release_, Release::none) == Release::next_launch;
  ++generation_;
  focus_ = {};
  seen_.clear();
  if (!is_still_running_) seen_[focus_.wave] = 0;

  for (Breakpoint& breakpoint : breakpoints_) {
    if (breakpoint.is_watchpoint()) continue;
    try {
      breakpoint.addresses = addresses_of(breakpoint.subject);
    } catch (const InputError&) {
      breakpoint.addresses.clear();
    }
  }
}

void Session::end_launch() {
  // Only global memory outlives a launch.
  std::erase_if(breakpoints_, [](const Breakpoint& breakpoint) {
    return breakpoint.is_watchpoint() && breakpoint.watched.location.space != Space::global;
  });
  debuggee_.reset();
}

Stop Session::move(const Motion& motion) {
  is_still_running_ = false;
  if (motion.kind != Motion::Kind::run) return arrive(step(motion));
  if (motion.backwards) {
    seen_.clear();
    return arrive(travel_backwards(travel()));
  }
  if (debuggee_->has_finished() && !more_launches_may_follow_) {
    throw Error("the kernel has finished; 'reverse-continue' and 'run' go back");
  }
  const bool is_at_fault = faulted_in_ == generation_;
  Stop stop = arrive(travel_forwards(travel(), std::nullopt, seen_));
  const bool is_over = stop.reason == Stop::Reason::launch_ended || is_at_fault;
  if (is_over && more_launches_may_follow_) release_ = Release::next_launch;
  return stop;
}

void Session::go_to_start() {
  Timeline& timeline = debuggee_->timeline();
  timeline.go_to(timeline.checkpoints().earliest_time());
  seen_.clear();
  arrive({.wave = debuggee_->next_wave().value_or(WaveId{})});
}

Stop Session::run_from_start() {
  go_to_start();
  seen_.clear();
  return move({});
}

Stop Session::run_to(Breakpoint place) {
  if (debuggee_->has_finished()) throw Error("the kernel has finished; 'reverse-continue' and 'run' go back");
  place.subject = portable_location(place.subject);
  place.addresses = addresses_of(place.subject);
  breakpoints_.push_back(std::move(place));
  Stop stop = move({});
  std::erase_if(breakpoints_, [](const Breakpoint& breakpoint) { return breakpoint.id == 0; });
  std::erase_if(stop.hits, [](const Hit& hit) { return hit.id == 0; });
  return stop;
}

Stop Session::step(const Motion& motion) {
  Timeline& timeline = debuggee_->timeline();
  if (debuggee_->has_finished()) {
    if (!motion.backwards)
      throw Error("the kernel has finished; 'reverse-stepi' and 'reverse-continue' go back");
    if (timeline.now() == 0) return {.reason = Stop::Reason::start_of_history};
    // The first step back revives the wave that ended last.
    timeline.go_to(timeline.now() - 1);
    focus_ = focus_on(*debuggee_->next_wave(), std::nullopt);
    const bool is_done = motion.count == 1 && motion.kind <= Motion::Kind::instruction_over_calls;
    if (is_done) return {.wave = focus_.wave};
    return step(
        {motion.kind, true, motion.count - (motion.kind <= Motion::Kind::instruction_over_calls ? 1 : 0)});
  }
  const WaveView wave = view();
  if (!motion.backwards && wave.wave.status == emu::WaveStatus::ended) {
    throw Error("{} has ended; 'info waves' lists the others", debuggee_->describe(focus_.wave));
  }
  const Depth depth = frame().depth;
  if (motion.kind == Motion::Kind::out_of_call && depth == Depth{})
    throw Error("the kernel has no caller to return to");

  const Visit start = Visit::of(*debuggee_, wave);
  const emu::LaneMask lanes = focus_.lane ? emu::lane_bit(*focus_.lane) : emu::kAllLanes;
  const StepPlan plan{focus_.wave, StepRule(debuggee_->symbols(), motion, start, lanes, depth)};
  if (!motion.backwards) {
    seen_[focus_.wave] = start.executed;
    return travel_forwards(travel(), plan, seen_);
  }
  seen_.clear();
  return step_backwards(travel(), plan, start.executed);
}

Stop Session::arrive(Stop stop) {
  ++generation_;
  if (stop.reason == Stop::Reason::fault) faulted_in_ = generation_;
  stop.notices = debuggee_->timeline().take_notices();
  for (const Hit& hit : stop.hits) {
    std::erase_if(breakpoints_,
                  [&](const Breakpoint& other) { return other.id == hit.id && other.is_temporary; });
  }
  const bool wave_is_there =
      stop.reason != Stop::Reason::wave_ended && !debuggee_->has_finished() && debuggee_->find(stop.wave);
  const WaveId wave = wave_is_there ? stop.wave : debuggee_->next_wave().value_or(WaveId{});
  focus_ = focus_on(wave, wave == stop.wave ? lane_to_blame(stop, focus_.lane) : focus_.lane);
  // A wave that waits at a barrier has not reached its next instruction yet.
  const bool is_at_instruction = view().wave.status == emu::WaveStatus::running && wave == stop.wave;
  if (is_at_instruction) seen_[wave] = view().wave.executed;
  return stop;
}

Focus Session::focus_on(WaveId wave, std::optional<unsigned> lane) const {
  return {wave, lane, users_frame(frames_of(*debuggee_, debuggee_->view(wave)))};
}

void Session::set_focus(const Focus& focus) {
  const size_t frames = frames_of(*debuggee_, debuggee_->view(focus.wave)).size();
  if (focus.frame >= frames)
    throw Error("there is no frame {}; the outermost is {}", focus.frame, frames - 1);
  focus_ = focus;
}

}  // namespace gcn::debug
