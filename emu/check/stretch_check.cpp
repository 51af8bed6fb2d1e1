#include "emu/check/stretch_check.hpp"

namespace gcn::check {

bool StretchPlan::admits(const HazardPlan& hazards, const FlowPlan& flow) {
  const SiteFacts& facts = hazards.facts;
  if (facts.instruction.op == isa::Op::s_nop) return true;
  const bool arithmetic = facts.operation.unit == isa::Unit::scalar_alu || facts.lanewise;
  const bool sets_lanes =
      facts.writes.has(isa::kExec) || facts.writes.has(isa::kExec + 1) || facts.operation.writes.m0;
  return arithmetic && !sets_lanes && !hazards.can_follow_arithmetic_too_closely() &&
         (flow.rule == FlowPlan::Rule::by_trial || flow.rule == FlowPlan::Rule::compare);
}

void StretchPlan::append(const HazardPlan& hazards, const FlowPlan& flow) {
  for (const Register id : flow.sources) {
    if (!touched_.has(id)) inputs_.push_back(id);
  }
  for (const Register id : flow.results) {
    if (!written_.has(id)) results_.push_back(id);
  }
  touched_ |= hazards.facts.touches;
  written_ |= hazards.facts.writes;

  if (wait_states_ < HazardWindow::kLength) too_close_ |= hazards.too_close >> (8 * wait_states_);
  wait_states_ += hazards.wait_states;
  if (tail_.size() == HazardWindow::kLongestNeed) tail_.erase(tail_.begin());
  tail_.push_back(&hazards);
}

bool StretchPlan::passes(emu::LaneMask exec, HazardWindow& window, const Scoreboard& scoreboard,
                         ShadowRegisters& registers) const {
  emu::LaneMask undefined = 0;
  for (const Register id : inputs_) undefined |= registers.undefined(id);
  if ((undefined & (exec != 0 ? exec : emu::kAllLanes)) != 0) return false;
  if (window.has_any_of(too_close_) || scoreboard.may_concern(touched_)) return false;

  for (const Register id : results_) registers.define(id, exec);
  for (const HazardPlan* plan : tail_) window.pass(*plan);
  return true;
}

}  // namespace gcn::check
