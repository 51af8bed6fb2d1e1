// What the checks keep for each instruction, block, wave and workgroup.
#pragma once

#include <optional>
#include <vector>

#include "emu/check/blame.hpp"
#include "emu/check/bounds/alignment.hpp"
#include "emu/check/fast/plain_access.hpp"
#include "emu/check/races/lane_races.hpp"
#include "emu/check/races/races.hpp"
#include "emu/check/source/async_copies.hpp"
#include "emu/check/source/collectives.hpp"
#include "emu/check/sync/barriers.hpp"
#include "emu/check/sync/hazard_check.hpp"
#include "emu/check/sync/pending_stores.hpp"
#include "emu/check/sync/waits.hpp"
#include "emu/check/undefined/undefined_check.hpp"

namespace gcn::check {

struct SitePlan {
  SitePlan(const SiteFacts& site_facts, const isa::Target& target)
      : facts(site_facts), waits(facts, target), flow(facts, target), number(facts.site.number) {}
  SitePlan(const SitePlan&) = delete;
  SitePlan& operator=(const SitePlan&) = delete;

  SiteFacts facts;
  HazardPlan hazards;
  HazardAutomaton::Cache hazard_cache;
  WaitPlan waits;
  FlowPlan flow;
  /// A copy of the site's, in the cache line that an access needs anyway.
  SiteId number;
  /// Its registers depend on M0, or may be out of range.
  bool has_doubtful_registers = false;
  Stored stored = Stored::unknown;
  const emu::AlignmentPromise* promise = nullptr;
  /// Null unless the instruction is one.
  const emu::Mark* mark = nullptr;
  /// Null unless it accesses memory.
  const AccessPaths* paths = nullptr;
  KnownPatterns patterns;
  std::optional<PlainAccess> plain;
};

struct BlockPlan {
  ValueBlock values;
  WaitBlock waits;
  HazardBlock hazards;
  std::vector<SitePlan*> sites;
};

struct WaveState {
  const HazardAutomaton::State* hazards = nullptr;
  Blame calls;
  /// Its latest instruction, and whether that was left unchecked.
  SitePlan* latest = nullptr;
  bool skipped = false;
  Scoreboard scoreboard;
  std::vector<PendingStore> pending_stores;
  std::vector<HeldLoad> held_loads;
  BySpace<LaneWindow> lanes;
  std::vector<PendingCopy> copies;
  PromiseCheck promises;
  ShadowMemory scratch;
  ShadowRegisters registers;
};

struct GroupState {
  std::vector<WaveState> waves;
  ShadowMemory lds;
  GroupRaces races;
  GroupBarriers barriers;
  GroupCollectives collectives;
  /// The stores that were in flight at the latest barrier.
  std::vector<PendingStore> unsettled_stores;
};

inline Context context_of(const emu::Running& now, SitePlan& plan, WaveState& state, GroupState& group) {
  return {{now, plan.facts, state.calls.blame(plan.facts)}, plan, state, group};
}

}  // namespace gcn::check
