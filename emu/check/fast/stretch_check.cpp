#include "emu/check/fast/stretch_check.hpp"

#include <algorithm>

namespace gcn::check {
namespace {

/// A flat access that goes to a buffer does not use FLAT_SCRATCH.
bool is_idle_source(const SiteFacts& facts, Register id) {
  return facts.instruction.encoding == isa::Encoding::flat && id / 2 == isa::kFlatScratch / 2;
}

}  // namespace

emu::StretchRole StretchPlan::role_of(const SiteFacts& facts, const FlowPlan& flow) {
  using enum emu::StretchRole;
  const isa::Operation& operation = facts.operation;
  if (operation.op == isa::Op::s_nop || operation.op == isa::Op::s_waitcnt) return scalar;
  if (operation.op == isa::Op::s_barrier || operation.op == isa::Op::s_endpgm) return stop;
  if (operation.immediate == isa::Immediate::branch && facts.writes.empty() &&
      operation.family == isa::Encoding::sopp) {
    return branch;
  }
  const bool computes =
      flow.rule == FlowPlan::Rule::by_trial || flow.rule == FlowPlan::Rule::compare || flow.needs_no_values();
  if (facts.is_memory() || !computes || operation.writes.m0) return none;
  const bool sets_lanes = facts.writes.has(isa::kExec) || facts.writes.has(isa::kExec + 1);
  if (operation.unit == isa::Unit::scalar_alu) return sets_lanes ? sets_exec : scalar;
  return facts.lanewise && !sets_lanes ? vector : none;
}

void StretchPlan::append(const HazardPlan& hazards, const WaitPlan& waits, const FlowPlan& flow) {
  const SiteFacts& facts = hazards.facts;
  for (const Register id : flow.sources) {
    if (!written_.has(id) && !is_idle_source(facts, id)) inputs_.add(id);
  }
  for (const Register id : flow.results) results_.add(id);
  written_ |= facts.writes;

  if (wait_states_ < HazardWindow::kLongestNeed) too_close_ |= hazards.too_close >> (8 * wait_states_);
  wait_states_ += hazards.wait_states;
  has_hazard_ |= window_.is_too_close_to(hazards);
  window_.pass(hazards);

  if (legs_.empty() || legs_.back().change != nullptr)
    legs_.push_back({.begin = static_cast<uint32_t>(members_.size())});
  members_.push_back({hazards, waits, flow});
  Leg& leg = legs_.back();
  leg.touched |= facts.touches;
  leg.end = static_cast<uint32_t>(members_.size());
  if (waits.changes_scoreboard()) leg.change = &waits;
  if (waits.waits) leg.counts = waits.counts;
}

bool StretchPlan::is_too_close(HazardWindow window) const {
  for (size_t index = 0; index < std::min<size_t>(members_.size(), HazardWindow::kLongestNeed); ++index) {
    if (window.is_too_close_to(members_[index].hazards)) return true;
    window.pass(members_[index].hazards);
  }
  return false;
}

bool StretchPlan::can_follow_blindly(const ShadowRegisters& registers, emu::LaneMask exec) const {
  RegisterSet suspects = registers.undefined_among(inputs_, exec);
  for (const Member& member : members_) {
    const SiteFacts& facts = member.hazards.facts;
    const bool is_suspect =
        facts.touches.intersects(suspects) &&
        std::any_of(member.flow.sources.begin(), member.flow.sources.end(),
                    [&](Register id) { return suspects.has(id) && !is_idle_source(facts, id); });
    if (is_suspect && !member.flow.needs_no_values()) return false;
    is_suspect ? suspects |= facts.writes : suspects -= facts.writes;
  }
  return true;
}

void StretchPlan::follow_blindly(const emu::Running& now, const Blame& calls, ValueFlow& flow,
                                 ShadowRegisters& registers) const {
  const emu::LaneMask exec = now.wave.exec();
  for (const Member& member : members_) {
    const SiteFacts& facts = member.hazards.facts;
    if (!member.flow.needs_no_values()) {
      for (const Register id : member.flow.results) registers.define(id, exec);
    } else if (!member.flow.is_clean(registers, exec)) {
      flow.follow({now, facts, calls.blame(facts)}, member.flow, registers);
    }
  }
}

bool StretchPlan::walk_legs(const emu::Running& now, const Blame& calls, Scoreboard& scoreboard,
                            Reporter& reporter) const {
  bool is_concerned = false;
  for (const Leg& leg : legs_) {
    if (scoreboard.may_concern(leg.touched)) [[unlikely]] {
      is_concerned = true;
      for (uint32_t index = leg.begin; index < leg.end; ++index) {
        const WaitPlan& plan = members_[index].waits;
        scoreboard.check_registers({now, plan.facts, calls.blame(plan.facts)}, plan, reporter);
      }
    }
    if (leg.change == nullptr) break;
    leg.counts ? scoreboard.wait(*leg.counts) : scoreboard.issue(*leg.change, now.wave.exec());
  }
  return is_concerned;
}

}  // namespace gcn::check
