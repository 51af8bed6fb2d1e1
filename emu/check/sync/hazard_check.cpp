#include "emu/check/sync/hazard_check.hpp"

#include "emu/check/state.hpp"

namespace gcn::check {

void HazardCheck::plan_site(SitePlan& plan) const {
  if (!is_needless_) plan.hazards = automaton_.plan(plan.facts);
}

void HazardCheck::group_begins(const emu::Workgroup& /*group*/, GroupState& state) const {
  for (WaveState& wave : state.waves) wave.hazards = automaton_.start();
}

void HazardCheck::before(const Context& at) {
  if (is_needless_) return;
  const HazardPlan* const plan = &at.plan.hazards;
  const HazardAutomaton::Transition& transition =
      automaton_.follow(at.state.hazards, {&plan, 1}, at.plan.hazard_cache);
  at.state.hazards = transition.to;
  for (const Hazard& hazard : transition.hazards) {
    const emu::LaneMask lanes = at.wave().exec();
    common_.reporter.report(
        {emu::FindingKind::hazard, at.place(lanes), at.place_of(*hazard.first, lanes), kRoleOfFirstInHazard},
        [&] { return describe(hazard, common_.settings.target); });
  }
}

void HazardCheck::plan_block(BlockPlan& block) {
  for (const SitePlan* site : block.sites) block.hazards.plans.push_back(&site->hazards);
}

bool HazardCheck::vouches_for_block(const BlockEntry& entry) {
  if (is_needless_) return true;
  const auto& [one, other] = entry.block.hazards.recent;
  const HazardBlock::Passage& passage = one.from == entry.state.hazards ? one : other;
  after_block_ = passage.to;
  return passage.from == entry.state.hazards || find_passage(entry);
}

[[gnu::noinline]] bool HazardCheck::find_passage(const BlockEntry& entry) {
  HazardBlock& block = entry.block.hazards;
  const HazardAutomaton::Transition& transition =
      automaton_.follow(entry.state.hazards, block.plans, block.cache);
  if (!transition.hazards.empty()) return false;
  block.recent = {{{transition.from, transition.to}, block.recent.front()}};
  after_block_ = transition.to;
  return true;
}

// Which instructions will have run last is not known, so none of the kernel's may be able to cause a hazard.
bool HazardCheck::vouches_for_loop(const LoopEntry& /*entry*/) {
  if (is_needless_) return true;
  if (!is_free_of_hazards_) {
    const std::lock_guard lock(common_.facts.mutex);
    is_free_of_hazards_ = common_.facts.paths->is_free_of_hazards(common_.settings);
  }
  return *is_free_of_hazards_;
}

void HazardCheck::pass_loop(const LoopEntry& entry) const { entry.state.hazards = automaton_.start(); }

void HazardCheck::pass_block(const BlockEntry& entry) const { entry.state.hazards = after_block_; }

}  // namespace gcn::check
