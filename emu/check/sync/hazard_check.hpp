#pragma once

#include <array>
#include <optional>
#include <vector>

#include "emu/check/check.hpp"
#include "emu/check/sync/hazards.hpp"

namespace gcn::check {

struct HazardBlock {
  struct Passage {
    const HazardAutomaton::State* from = nullptr;
    const HazardAutomaton::State* to = nullptr;
  };

  /// The latest two of the transitions without a hazard.
  std::array<Passage, 2> recent;
  HazardAutomaton::Cache cache;
  std::vector<const HazardPlan*> plans;
};

class HazardCheck : public CheckOfInstructions {
 public:
  explicit HazardCheck(Common& common)
      : common_(common),
        is_needless_(common.facts.foresight.is_free_of_hazards),
        automaton_(common.settings) {}

  void plan_site(SitePlan& plan) const;
  void group_begins(const emu::Workgroup& group, GroupState& state) const;
  void before(const Context& at);

  static bool vouches_for_site(const SitePlan& /*plan*/) { return true; }
  static void plan_block(BlockPlan& block);
  bool vouches_for_block(const BlockEntry& entry);
  bool is_at_rest(WaveState& /*state*/) const { return is_needless_; }
  bool vouches_for_loop(const LoopEntry& entry);
  void pass_loop(const LoopEntry& entry) const;
  void pass_block(const BlockEntry& entry) const;

 private:
  bool find_passage(const BlockEntry& entry);

  Common& common_;
  bool is_needless_;
  HazardAutomaton automaton_;
  std::optional<bool> is_free_of_hazards_;
  /// Where the block that was last vouched for leads.
  const HazardAutomaton::State* after_block_ = nullptr;
};

}  // namespace gcn::check
