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
#include "emu/check/source/value_marks.hpp"
#include "emu/check/sync/barriers.hpp"
#include "emu/check/sync/hazard_check.hpp"
#include "emu/check/sync/pending_stores.hpp"
#include "emu/check/sync/waits.hpp"
#include "emu/check/undefined/undefined_check.hpp"

namespace gcn::check {

struct SitePlan {
  SitePlan(const SiteFacts& site_facts, const isa::Target& target)
      : number(site_facts.site.number), facts(site_facts), waits(facts, target), flow(facts, target) {}
  SitePlan(const SitePlan&) = delete;
  SitePlan& operator=(const SitePlan&) = delete;

  // What the fast path needs comes first, to share cache lines.
  std::optional<PlainAccess> plain;
  KnownPatterns patterns;
  const emu::AlignmentPromise* promise = nullptr;
  /// For a plain access: whether it may break that wherever it goes, and else the address bits that would.
  bool may_break_promise = false;
  uint32_t promised_bits = 0;
  /// Null unless it accesses memory.
  const AccessPaths* paths = nullptr;
  /// Null unless the instruction is one.
  const emu::Mark* mark = nullptr;
  /// These two are copies, of the site's number and of AccessPaths::may_be_discarded.
  SiteId number;
  bool may_be_discarded = false;
  std::optional<SourceFence> fence;
  /// For an s_barrier.
  LdsUses lds_uses_behind;
  /// It is a mark that a workgroup must reach together; and one whose operands are constants.
  bool is_collective = false;
  bool is_constant_collective = false;

  SiteFacts facts;
  HazardPlan hazards;
  HazardAutomaton::Cache hazard_cache;
  WaitPlan waits;
  FlowPlan flow;
  /// Its registers depend on M0, or may be out of range.
  bool has_doubtful_registers = false;
  Stored stored = Stored::unknown;
};

struct BlockPlan {
  std::vector<const emu::Mark*> tests;
  std::vector<const isa::Instruction*> permutes;
  HazardBlock hazards;
  WaitBlock waits;
  ValueBlock values;
  std::vector<SitePlan*> sites;
  /// The VGPRs whose lanes checks look at, other than those of its accesses.
  RegisterSet inspected;
};

struct LoopPlan {
  /// All that its instructions read or write, in two forms.
  RegisterSet touches;
  RegisterList registers;
  bool changes_exec = false;
  bool needs_a_lane = false;
  bool waits = false;
  /// It has a swizzle.
  bool raises_counters = false;
};

struct WaveState {
  const HazardAutomaton::State* hazards = nullptr;
  Blame calls;
  /// Its latest instruction, and whether that was left unchecked.
  SitePlan* latest = nullptr;
  bool skipped = false;
  std::vector<PendingStore> pending_stores;
  std::vector<HeldLoad> held_loads;
  std::vector<PendingCopy> copies;
  WaveWaits waits;
  WaveLanes lanes;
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
