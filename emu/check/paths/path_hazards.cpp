#include "emu/check/paths/path_hazards.hpp"

#include <map>
#include <set>

namespace gcn::check {

void for_each_hazard(KernelCode& code, uint64_t entry, const emu::StepSettings& settings,
                     const std::function<void(uint64_t pc, const Hazard& hazard)>& visit) {
  HazardAutomaton automaton(settings);
  std::map<const emu::FlowNode*, HazardPlan> plans;
  for (const auto& [pc, node] : code.graph().nodes())
    plans.emplace(&node, automaton.plan(code.at(node).facts));

  // By the addresses of the second instruction and the first.
  std::map<std::pair<uint64_t, uint64_t>, Hazard> hazards;
  std::set<std::pair<const emu::FlowNode*, const HazardAutomaton::State*>> seen;
  std::vector paths{std::pair{code.graph().find(entry), automaton.start()}};
  while (!paths.empty()) {
    const auto [node, state] = paths.back();
    paths.pop_back();
    if (node == nullptr || !seen.emplace(node, state).second) continue;
    const HazardPlan* const plan = &plans.at(node);
    HazardAutomaton::Cache cache;
    const HazardAutomaton::Transition& transition = automaton.follow(state, {&plan, 1}, cache);
    for (const Hazard& hazard : transition.hazards) {
      Hazard& worst = hazards.try_emplace({node->pc, hazard.first->site.pc}, hazard).first->second;
      if (hazard.missing() > worst.missing()) worst = hazard;
    }
    paths.emplace_back(node->target, transition.to);
    paths.emplace_back(node->next, emu::is_call(node->instruction.op) ? automaton.start() : transition.to);
  }
  for (const auto& [pair, hazard] : hazards) visit(pair.first, hazard);
}

bool has_hazards(KernelCode& code, uint64_t entry, const emu::StepSettings& settings) {
  bool has_any = false;
  for_each_hazard(code, entry, settings, [&](uint64_t /*pc*/, const Hazard& /*hazard*/) { has_any = true; });
  return has_any;
}

}  // namespace gcn::check
