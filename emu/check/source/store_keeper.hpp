#pragma once

#include "emu/check/check.hpp"
#include "emu/check/fast/planned_access.hpp"

namespace gcn::check {

/// It finds no bug, but sees each store as a check does: it keeps what a marked twin overwrites in global
/// memory.
class StoreKeeper : public CheckOfInstructions {
 public:
  explicit StoreKeeper(Common& common) : log_(common.launch.store_log()) {}

  void on_access(const Context& /*at*/, const AccessEvent& event) {
    if (log_ != nullptr && event.access.space == emu::Space::global && event.access.writes())
      keep(*event.footprint);
  }

  static bool vouches_for_site(const SitePlan& /*plan*/) { return true; }
  static bool vouches_for_block(const BlockEntry& /*entry*/) { return true; }
  void pass_access(const PlannedAccess& access) {
    if (log_ != nullptr && access.space() == emu::Space::global && access.kind() != emu::AccessKind::load)
      keep(access.footprint());
  }

 private:
  void keep(const Footprint& footprint) {
    static_assert(kLineBytes == emu::StoreLog::kLineBytes);
    for (const Piece& piece : footprint.pieces) log_->keep(piece.line, piece.dwords, piece.bytes);
  }

  emu::StoreLog* log_;
};

}  // namespace gcn::check
