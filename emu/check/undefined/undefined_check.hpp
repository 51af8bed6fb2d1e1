// Uses of values that were never set.
#pragma once

#include "emu/check/check.hpp"
#include "emu/check/undefined/memory_flow.hpp"
#include "emu/check/undefined/value_flow.hpp"

namespace gcn::check {

struct ValueBlock {
  /// It has a v_readfirstlane_b32, which reads lane 0 when none is active.
  bool needs_a_lane = false;
  /// Those that it reads before it writes them.
  RegisterList inputs;
  RegisterList results;
};

class UndefinedCheck : public Check {
 public:
  explicit UndefinedCheck(Common& common);

  void plan_site(SitePlan& plan) const;
  void group_begins(const emu::Workgroup& group, GroupState& state) const;
  void before(const Context& at);
  void on_request(const Context& at, AccessEvent& event);
  void on_access(const Context& at, const AccessEvent& event);
  void after(const Context& at);

  // It vouches where all that is read is defined, or goes only through instructions whose rules need no
  // values.
  static bool vouches_for_site(const SitePlan& /*plan*/) { return true; }
  bool vouches_for_block(const BlockEntry& entry);
  bool is_at_rest(WaveState& state) const;
  static bool vouches_for_loop(const LoopEntry& entry);
  bool vouches_for_access(const PlannedAccess& access);
  static bool vouches_for_batch(const BlockEntry& entry, const LoadBatch& batch);
  bool ignores_input(const PlannedAccess& access);
  static void plan_block(BlockPlan& block);
  void pass_access(const PlannedAccess& access);
  void pass_block(const BlockEntry& entry);

 private:
  bool is_defined_in(ShadowMemory& lds, const LocatedAccess& access);
  void define_in(ShadowMemory& lds, const LocatedAccess& access);
  void follow_without_values(const BlockEntry& entry);

  Common& common_;
  ValueFlow values_;
  MemoryFlow memory_;
  RegisterList undefined_at_start_;
  /// Those that the kernel may use.
  RegisterList scalars_in_use_;
  /// Of the block that was last vouched for.
  bool reads_only_defined_ = false;
};

}  // namespace gcn::check
