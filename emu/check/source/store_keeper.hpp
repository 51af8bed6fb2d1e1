#pragma once

#include "emu/check/check.hpp"
#include "emu/check/range_memo.hpp"
#include "emu/runtime/team_memory.hpp"

namespace gcn::check {

/// It finds no bug, but sees each store as a check does: it keeps what a marked twin, or a team on trial,
/// overwrites in global memory.
class StoreKeeper : public CheckOfInstructions {
 public:
  explicit StoreKeeper(Common& common);

  void plan_site(SitePlan& plan) const;
  void on_access(const Context& at, const AccessEvent& event);

  static bool vouches_for_site(const SitePlan& /*plan*/) { return true; }
  static bool vouches_for_block(const BlockEntry& /*entry*/) { return true; }
  static bool is_at_rest(WaveState& /*state*/) { return true; }
  static bool vouches_for_loop(const LoopEntry& /*entry*/) { return true; }
  void pass_access(const PlannedAccess& access);

 private:
  void keep(const LocatedAccess& access);
  void before_store(const emu::Region& region);

  Common& common_;
  /// Null if no store is to be undone.
  emu::StoreLog::Writer* log_;
  emu::UndoGuard undo_guard_;
  RangeMemo kept_;
};

}  // namespace gcn::check
