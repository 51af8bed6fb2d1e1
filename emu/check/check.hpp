// What a check is: a class that LaunchChecker lists, and whose hooks it calls.
#pragma once

#include <memory>
#include <mutex>

#include "emu/check/buffers.hpp"
#include "emu/check/footprint.hpp"
#include "emu/check/paths/kernel_paths.hpp"
#include "emu/check/races/ordering.hpp"
#include "emu/check/reporter.hpp"
#include "emu/check/site_facts.hpp"
#include "emu/check/source/source_facts.hpp"
#include "emu/semantics/step.hpp"

namespace gcn::check {

struct BlockPlan;
struct GroupState;
class LoadBatch;
struct LocatedAccess;
struct LoopPlan;
struct PlannedAccess;
struct SitePlan;
struct WaveState;

/// What is worked out once for a launch, however many threads check it.
struct LaunchFacts {
  LaunchFacts(const emu::Launch& launch, const CheckOptions& options);

  /// From a language, by any clang, and not written by hand.
  bool is_compiled;
  SourceFacts source;
  std::shared_ptr<KernelPaths> paths;
  Foresight foresight;
  /// For `paths` and for the program, which both work out their answers when they are first asked.
  std::mutex mutex;
};

/// What the checks of one thread share.
struct Common {
  /// `team_log` is null unless this is for a member of a team: see CheckerTeam.
  Common(const emu::Launch& checked, const CheckOptions& chosen, LaunchFacts& shared,
         emu::StoreLog* team_log);

  const emu::Launch& launch;
  const emu::AddressSpace& memory;
  const CheckOptions& options;
  LaunchFacts& facts;
  const SourceFacts& source;
  const KernelPaths& paths;
  bool is_member;
  /// Null if no store is to be undone.
  emu::StoreLog* store_log;
  emu::StepSettings settings;
  const LaneScans& scans;
  Reporter reporter;
  Buffers buffers;
  Footprints footprints;
  /// RaceCheck keeps it up to date.
  Ordering ordering;
};

/// A wave at an instruction, with what the checks keep for both.
struct Context : ProgramPoint {
  SitePlan& plan;
  WaveState& state;
  GroupState& group;
};

/// A wave at the start of a block.
struct BlockEntry {
  const emu::Running& now;
  BlockPlan& block;
  WaveState& state;
  GroupState& group;
};

/// A wave at the head of a loop that only computes and branches.
struct LoopEntry {
  const emu::Running& now;
  const LoopPlan& loop;
  WaveState& state;
};

/// One access of a watched instruction, with what checks have found that later ones need.
struct AccessEvent {
  const emu::Access& access;
  /// Null if no lane touches memory, or the access faults.
  const Footprint* footprint = nullptr;
  /// False if all the instruction's registers are known to be defined.
  bool may_be_undefined = false;
  bool m0_is_set = true;
  /// The lanes that touch memory, but not the memory that they should.
  emu::LaneMask strays = 0;
};

/// A check hides those of these functions that it needs. They are not virtual, since they run for every
/// block.
struct Check {
  /// Once for each instruction, before it first runs.
  static void plan_site(SitePlan& /*plan*/) {}

  static void group_begins(const emu::Workgroup& /*group*/, GroupState& /*state*/) {}
  static void reaches_barrier(const Context& /*at*/) {}
  static void barrier_releases(const emu::Workgroup& /*group*/, GroupState& /*state*/) {}
  static void wave_ends(const emu::Running& /*now*/, GroupState& /*state*/) {}
  static void group_ends(GroupState& /*state*/) {}

  // A watched instruction. Memory and registers have their old values until `after`, which comes only for
  // memory instructions and those that raise a counter.

  static void before(const Context& /*at*/) {}
  /// For every access; `on_access` then follows for one that has a footprint.
  static void on_request(const Context& /*at*/, AccessEvent& /*event*/) {}
  static void on_access(const Context& /*at*/, const AccessEvent& /*event*/) {}
  static void after(const Context& /*at*/) {}

  // The fast path. A block runs unwatched only if every check vouches for each of its instructions, for the
  // wave's state at its start, and for each of its accesses or their batch. To vouch is to promise that the
  // `pass` hooks leave the same state and findings as watching would. It must change nothing.

  static bool vouches_for_site(const SitePlan& /*plan*/) { return false; }
  static bool vouches_for_block(const BlockEntry& /*entry*/) { return false; }
  /// For the registers that BlockPlan::tests and BlockPlan::permutes name.
  static bool vouches_for_operands(const BlockEntry& /*entry*/) { return true; }
  static bool vouches_for_access(const PlannedAccess& /*access*/) { return false; }
  static bool vouches_for_batch(const BlockEntry& /*entry*/, const LoadBatch& /*batch*/) { return false; }
  /// For a load from an input (see BufferFacts) that has been vouched for: whether later loads of the
  /// instruction from that region need be neither asked about nor passed, as long as SitePlan::promised_bits
  /// are clear.
  static bool ignores_input(const PlannedAccess& /*access*/) { return false; }
  static void plan_block(BlockPlan& /*block*/) {}
  static void pass_access(const PlannedAccess& /*access*/) {}
  static void pass_batch(const BlockEntry& /*entry*/, const LoadBatch& /*batch*/) {}
  static void pass_block(const BlockEntry& /*entry*/) {}
  /// For a mark with a SourceFence. No access follows it in the block, and no change of EXEC comes before it.
  static void pass_fence(const Context& /*at*/) {}

  /// Whether it would vouch for any block, and `pass_block` would change nothing that matters, from now until
  /// the wave is next watched. Neither is then called, and blocks that only compute have no guard at all.
  static bool is_at_rest(WaveState& /*state*/) { return false; }

  // The same for a loop, whose sites have been vouched for. The wave may run any of them, in any order.
  static bool vouches_for_loop(const LoopEntry& /*entry*/) { return false; }
  static void pass_loop(const LoopEntry& /*entry*/) {}
};

/// For a check to which it makes no difference where an access goes.
struct CheckOfInstructions : Check {
  static bool vouches_for_access(const PlannedAccess& /*access*/) { return true; }
  static bool vouches_for_batch(const BlockEntry& /*entry*/, const LoadBatch& /*batch*/) { return true; }
  static bool ignores_input(const PlannedAccess& /*access*/) { return true; }
};

}  // namespace gcn::check
