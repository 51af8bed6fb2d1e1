#include "emu/check/sync/hazards.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/codec/matrix_passes.hpp"

namespace gcn::check {
namespace {

/// A matrix instruction cannot start until the one before it has had its passes. AMD's hand-written kernels
/// rely on that, and read the earlier one's result right after the later one.
unsigned passed_after(const HazardAutomaton::Recent& recent, const HazardPlan& next) {
  constexpr unsigned kLongestDrain = 4;
  if (recent.plan->matrix_passes == 0 || next.matrix_passes == 0) return recent.passed + next.wait_states;
  return std::max(recent.passed, recent.plan->matrix_passes) + std::min(next.matrix_passes, kLongestDrain);
}

}  // namespace

std::string describe(const Hazard& hazard, const isa::Target& target) {
  const unsigned longest = target.hazards.longest_nop;
  std::vector<std::string> nops;
  for (unsigned missing = hazard.missing(); missing != 0; missing -= std::min(missing, longest)) {
    nops.push_back(fmt::format("`s_nop {}`", std::min(missing, longest) - 1));
  }
  return fmt::format("on {} this instruction needs {} wait state{} after {}{}, and has {}; put {} before it",
                     target.name, hazard.needed, hazard.needed == 1 ? "" : "s", hazard.rule->after,
                     hazard.through < kRegisterCount ? " " + register_name(hazard.through) : "",
                     hazard.passed, fmt::join(nops, " and "));
}

HazardAutomaton::HazardAutomaton(const emu::StepSettings& settings)
    : settings_(settings), rules_(hazard_rules_of(settings.target)), start_(&*states_.emplace().first) {}

HazardPlan HazardAutomaton::plan(const SiteFacts& facts) const {
  HazardPlan result{&facts, wait_states_of(facts.instruction, settings_.target)};
  if (facts.operation.matrix) result.matrix_passes = isa::matrix_passes(settings_.target, facts.instruction);
  for (const HazardRule& rule : rules_) {
    if (rule.wait_states > result.reach && !rule.first(facts, settings_).empty())
      result.reach = rule.wait_states;
    const RegisterSet registers = rule.second(facts, settings_);
    if (!registers.empty()) result.needs.push_back({&rule, registers});
  }
  return result;
}

void HazardAutomaton::find_hazards(const State& state, const HazardPlan& second,
                                   std::vector<Hazard>& hazards) const {
  for (const HazardPlan::Need& need : second.needs) {
    const HazardRule& rule = *need.rule;
    // A register counts only for the latest instruction that has it.
    RegisterSet open = need.registers;
    for (const auto& [plan, passed] : state) {
      if (passed >= rule.wait_states) break;
      const RegisterSet shared = rule.first(*plan->facts, settings_) & open;
      if (shared.empty()) continue;
      open -= shared;
      const unsigned needed = rule.count != nullptr
                                  ? rule.count(*plan->facts, *second.facts, settings_.target)
                                  : rule.wait_states;
      if (passed >= needed) continue;
      hazards.push_back({plan->facts, &rule, shared.first(), needed, passed});
      break;
    }
  }
}

HazardAutomaton::Transition HazardAutomaton::work_out(const State* from,
                                                      std::span<const HazardPlan* const> run) {
  Transition transition{from, nullptr, {}};
  State state = *from;
  for (const HazardPlan* next : run) {
    find_hazards(state, *next, transition.hazards);
    for (Recent& recent : state) recent.passed = passed_after(recent, *next);
    state.insert(state.begin(), {next, 0});
    std::erase_if(state, [](const Recent& recent) { return recent.passed >= recent.plan->reach; });
  }
  // Repeats of a pair are reported once, and its advice should mend them all.
  std::ranges::stable_sort(transition.hazards, std::greater(), &Hazard::missing);
  transition.to = &*states_.insert(std::move(state)).first;
  return transition;
}

}  // namespace gcn::check
