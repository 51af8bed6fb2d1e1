#include "emu/check/source/store_keeper.hpp"

#include "emu/check/fast/planned_access.hpp"

namespace gcn::check {

static_assert(kLineBytes == emu::StoreLog::kLineBytes);

StoreKeeper::StoreKeeper(Common& common)
    : common_(common),
      log_(common.store_log != nullptr ? &common.store_log->add_writer() : nullptr),
      undo_guard_(common.launch) {}

void StoreKeeper::plan_site(SitePlan& plan) const {
  if (common_.is_member) emu::UndoGuard::before_site(plan.facts.site);
}

void StoreKeeper::before_store(const emu::Region& region) {
  if (common_.is_member) undo_guard_.before_store(region);
}

void StoreKeeper::on_access(const Context& /*at*/, const AccessEvent& event) {
  if (log_ == nullptr || event.access.space != emu::Space::global || !event.access.writes()) return;
  for (const Piece& piece : event.footprint->pieces) {
    // Two buffers of the host's own memory can share a line.
    const uint64_t end = piece.line * kLineBytes + 4 * std::bit_width(piece.dwords);
    for (uint64_t address = piece.first_byte(); address < end;) {
      const emu::Region* region = common_.memory.region_at(address);
      if (region == nullptr) region = common_.memory.first_overlap(address, end - address);
      if (region == nullptr) break;
      before_store(*region);
      log_->keep(*region, piece.line, piece.dwords, piece.bytes);
      address = region->end();
    }
  }
}

void StoreKeeper::pass_access(const PlannedAccess& access) {
  if (log_ != nullptr && access.space == emu::Space::global && access.kind != emu::AccessKind::load)
    keep(access.located);
}

[[gnu::noinline, gnu::flatten]] void StoreKeeper::keep(const LocatedAccess& access) {
  const emu::Region& region = *access.region;
  const auto has_kept = [&](uint64_t line, uint64_t dwords) { return log_->has_kept(region, line, dwords); };
  if (access.is_irregular() && kept_.holds(access.begin, access.end, has_kept)) return;
  before_store(region);
  access.all_pieces(common_.footprints, [&](const Piece& piece) {
    log_->keep(region, piece.line, piece.dwords, piece.bytes);
    return true;
  });
}

}  // namespace gcn::check
