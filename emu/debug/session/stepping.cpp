#include "emu/debug/session/stepping.hpp"

namespace gcn::debug {

Visit Visit::of(const Debuggee& debuggee, const WaveView& view) {
  return {debuggee.timeline().now(),
          debuggee.pc_of(view.wave),
          view.wave.exec(),
          view.wave.executed,
          static_cast<uint32_t>(view.calls.size()),
          view.wave.status != emu::WaveStatus::running};
}

StepRule::StepRule(const Symbols& symbols, const Motion& motion, const Visit& start, emu::LaneMask lanes,
                   const Depth& frame)
    : symbols_(symbols),
      kind_(motion.kind),
      steps_left_(motion.count),
      lanes_(lanes),
      from_(position_of(start)),
      frame_(frame),
      starts_inside_a_line_(!symbols.starts_statement(start.pc) || start.is_held) {
  if (is_by_line() && !symbols.has_lines()) {
    kind_ = kind_ == Motion::Kind::line ? Motion::Kind::instruction : Motion::Kind::instruction_over_calls;
  }
}

StepRule::Position StepRule::position_of(const Visit& visit) const {
  return {symbols_.line_at(visit.pc), {visit.calls, symbols_.inlined_calls_at(visit.pc)}};
}

bool StepRule::is_within(const Visit& visit, const Depth& depth) const {
  return visit.calls < depth.calls || (visit.calls == depth.calls && position_of(visit).depth <= depth);
}

bool StepRule::may_end_at(const Visit& visit) const {
  switch (kind_) {
    case Motion::Kind::instruction: return true;
    case Motion::Kind::instruction_over_calls: return visit.calls <= from_.depth.calls;
    case Motion::Kind::out_of_call: return is_within(visit, frame_) && position_of(visit).depth != frame_;
    default: break;
  }
  if (kind_ == Motion::Kind::line_over_calls && !is_within(visit, frame_)) return false;
  const bool is_taken = !symbols_.debug_info().is_compiled() || (visit.exec & lanes_) != 0;
  return is_taken && symbols_.starts_statement(visit.pc);
}

bool StepRule::count_step_to(const Visit& visit) {
  from_ = position_of(visit);
  frame_ = from_.depth;
  return --steps_left_ == 0;
}

bool StepRule::ends_at(const Visit& visit) {
  if (!may_end_at(visit) || (is_by_line() && position_of(visit) == from_)) return false;
  return count_step_to(visit);
}

bool StepRule::has_gone_back_enough(const Visit& visit) {
  if (!may_end_at(visit)) return false;
  if (!is_by_line()) {
    found_ = visit;
    return count_step_to(visit);
  }
  if (position_of(visit) == from_) {
    // This is an earlier statement of the line already found, or of the line in whose middle the step began.
    if (!found_ && !starts_inside_a_line_) return false;
    if (!found_) --steps_left_;
  } else {
    if (steps_left_ == 0) return true;
    count_step_to(visit);
  }
  found_ = visit;
  return false;
}

}  // namespace gcn::debug
