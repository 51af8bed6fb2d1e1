#include "emu/check/stretch_check.hpp"

#include <algorithm>

namespace gcn::check {

emu::StretchRole StretchPlan::role_of(const SiteFacts& facts, const FlowPlan& flow) {
  using enum emu::StretchRole;
  const isa::Operation& operation = facts.operation;
  if (operation.op == isa::Op::s_nop || operation.op == isa::Op::s_waitcnt) return scalar;
  if (operation.immediate == isa::Immediate::branch && facts.writes.empty()) return branch;
  if (facts.is_memory()) return none;
  const bool computes = flow.rule == FlowPlan::Rule::by_trial || flow.rule == FlowPlan::Rule::compare;
  if (!computes || operation.writes.m0) return none;
  const bool sets_lanes = facts.writes.has(isa::kExec) || facts.writes.has(isa::kExec + 1);
  if (operation.unit == isa::Unit::scalar_alu) return sets_lanes ? sets_exec : scalar;
  return facts.lanewise && !sets_lanes ? vector : none;
}

void StretchPlan::append(const HazardPlan& hazards, const WaitPlan& waits, const FlowPlan& flow) {
  const SiteFacts& facts = hazards.facts;
  for (const Register id : flow.sources) {
    // A flat access that goes to a buffer does not use FLAT_SCRATCH.
    const bool is_idle = facts.instruction.encoding == isa::Encoding::flat && id / 2 == isa::kFlatScratch / 2;
    if (!written_.has(id) && !is_idle) inputs_.add(id);
  }
  for (const Register id : flow.results) results_.add(id);
  written_ |= facts.writes;

  if (wait_states_ < HazardWindow::kLongestNeed) {
    too_close_ |= hazards.too_close >> (8 * wait_states_);
    head_.push_back(&hazards);
  }
  wait_states_ += hazards.wait_states;
  has_hazard_ |= window_.is_too_close_to(hazards);
  window_.pass(hazards);

  if (legs_.empty() || legs_.back().last->changes_scoreboard()) legs_.emplace_back();
  legs_.back().touched |= facts.touches;
  legs_.back().last = &waits;
  legs_.back().plans.push_back(&waits);
}

bool StretchPlan::is_too_close(HazardWindow window) const {
  return std::any_of(head_.begin(), head_.end(), [&window](const HazardPlan* plan) {
    const bool too_close = window.is_too_close_to(*plan);
    window.pass(*plan);
    return too_close;
  });
}

void StretchPlan::pass(const emu::Running& now, const CallStack& calls, HazardWindow& window,
                       Scoreboard& scoreboard, ShadowRegisters& registers, Reporter& reporter) const {
  const emu::LaneMask exec = now.wave.exec();
  registers.define(results_, exec);
  if (wait_states_ >= HazardWindow::kLongestNeed) {
    window = window_;
  } else {
    for (const HazardPlan* plan : head_) window.pass(*plan);
  }
  for (const Leg& leg : legs_) {
    if (scoreboard.may_concern(leg.touched)) [[unlikely]] {
      for (const WaitPlan* plan : leg.plans)
        scoreboard.check_registers({now, plan->facts, calls.blame(plan->facts)}, *plan, reporter);
    }
    if (leg.last->waits) scoreboard.wait(*leg.last);
    if (leg.last->queue != Queue::none) scoreboard.issue(*leg.last, exec);
  }
}

}  // namespace gcn::check
