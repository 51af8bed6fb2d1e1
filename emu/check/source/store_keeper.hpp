#pragma once

#include "emu/check/fast/planned_access.hpp"
#include "emu/check/state.hpp"
#include "emu/runtime/team_memory.hpp"

namespace gcn::check {

/// It finds no bug, but sees each store as a check does: it keeps what a marked twin, or a team on trial,
/// overwrites in global memory.
class StoreKeeper : public CheckOfInstructions {
 public:
  explicit StoreKeeper(Common& common)
      : common_(common), log_(common.store_log), undo_guard_(common.launch) {}

  void plan_site(SitePlan& plan) const {
    if (common_.is_member) emu::UndoGuard::before_site(plan.facts.site);
  }
  void on_access(const Context& /*at*/, const AccessEvent& event) {
    if (log_ != nullptr && event.access.space == emu::Space::global && event.access.writes())
      keep(*event.footprint);
  }

  static bool vouches_for_site(const SitePlan& /*plan*/) { return true; }
  static bool vouches_for_block(const BlockEntry& /*entry*/) { return true; }
  static bool is_at_rest(WaveState& /*state*/) { return true; }
  static bool vouches_for_loop(const LoopEntry& /*entry*/) { return true; }
  void pass_access(const PlannedAccess& access) {
    if (log_ != nullptr && access.space == emu::Space::global && access.kind != emu::AccessKind::load)
      keep(access.footprint());
  }

 private:
  [[gnu::noinline]] void keep(const Footprint& footprint) {
    static_assert(kLineBytes == emu::StoreLog::kLineBytes);
    for (const Piece& piece : footprint.pieces) {
      if (common_.is_member) undo_guard_.before_store(*common_.memory.region_at(piece.first_byte()));
      log_->keep(piece.line, piece.dwords, piece.bytes);
    }
  }

  Common& common_;
  emu::StoreLog* log_;
  emu::UndoGuard undo_guard_;
};

}  // namespace gcn::check
