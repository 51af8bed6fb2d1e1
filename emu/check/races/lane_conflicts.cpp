#include "emu/check/races/lane_conflicts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "emu/check/races/current_access.hpp"

namespace gcn::check {

void LaneConflicts::add(LaneTable::Cell& cell, unsigned lane, unsigned offset, unsigned bytes) {
  using enum emu::AccessKind;
  if (point_.marks().is_copy) return add_copied(cell, lane, offset);
  const LaneTable::Party own{point_.blamed.site.number, static_cast<uint8_t>(lane), true, false,
                             point_.marks().is_volatile || (kind_ == load && access_.kind == atomic)};
  if (kind_ == store) return add_store(cell, own, offset, bytes);
  // The compiler keeps volatile accesses and atomics in order.
  const bool is_ordered = own.is_volatile || kind_ == atomic;
  const LaneTable::Party& stored = cell.of(store);
  const bool may_read_own_value = kind_ == load && stored.has_others;
  if (stored.has_lane_besides(lane) && !may_read_own_value && !(is_ordered && stored.is_volatile))
    note(cell, store, lane, offset);
  if (!is_ordered && cell.of(atomic).has_lane_besides(lane)) note(cell, atomic, lane, offset);
  if (kind_ == atomic && cell.of(load).has_lane_besides(lane) && !cell.of(load).is_volatile)
    note(cell, load, lane, offset);
  cell.of(kind_).add(own);
}

// Any work-item may copy any element, so it races with all that came before. AsyncCopyCheck has what follows.
void LaneConflicts::add_copied(LaneTable::Cell& cell, unsigned lane, unsigned offset) {
  using enum emu::AccessKind;
  for (const emu::AccessKind earlier : {load, store, atomic}) {
    if (cell.of(earlier).is_present && (earlier != load || kind_ != load)) note(cell, earlier, lane, offset);
  }
}

void LaneConflicts::add_store(LaneTable::Cell& cell, const LaneTable::Party& own, unsigned offset,
                              unsigned bytes) {
  using enum emu::AccessKind;
  const unsigned lane = own.lane;
  LaneTable::Party& stored = cell.of(store);
  const LaneTable::Party& loaded = cell.of(load);
  const uint64_t address = access_.address[lane] + offset;
  const auto differs_from = [&](auto byte_at) {
    bool differs = false;
    for (unsigned byte = 0; byte < bytes; ++byte)
      differs |= access_.stored_byte(lane, offset + byte) != byte_at(byte);
    return differs;
  };
  if (cell.store_number == number_) {
    // Equal values are lost updates too, if each lane has made its own from the old one.
    const auto offset_in_other = static_cast<unsigned>(address - access_.address[stored.lane]);
    if (differs_from(
            [&](unsigned byte) { return access_.stored_byte(stored.lane, offset_in_other + byte); })) {
      note(cell, store, lane, offset, true);
    } else if (loaded.has_others && (own.is_volatile || !stored.has_others)) {
      note(cell, load, lane, offset, true);
    }
    stored.has_others = true;
    return;
  }
  const auto changes = [&] {
    const std::byte* old = memory_at(common_.launch, point_.now, access_.space, address);
    return differs_from([old](unsigned byte) { return std::to_integer<uint8_t>(old[byte]); });
  };
  const bool repeats = stored.has_lane_besides(lane) && !changes();
  const auto races_with = [&](const LaneTable::Party& other) {
    return other.has_lane_besides(lane) && !(own.is_volatile && other.is_volatile);
  };
  if (!repeats && races_with(loaded)) note(cell, load, lane, offset);
  if (!repeats && races_with(stored)) note(cell, store, lane, offset);
  if (!own.is_volatile && cell.of(atomic).has_lane_besides(lane)) note(cell, atomic, lane, offset);
  stored = own;
  stored.has_others = repeats;
  cell.store_number = number_;
}

void LaneConflicts::note(LaneTable::Cell& cell, emu::AccessKind other_kind, unsigned lane, unsigned offset,
                         bool loses_update) {
  const LaneTable::Party& other = cell.of(other_kind);
  auto known =
      std::ranges::find(conflicts_, other.site, [](const Conflict& conflict) { return conflict.other.site; });
  if (known == conflicts_.end())
    known = conflicts_.insert(known, {other, other_kind, access_.address[lane] + offset, 0});
  known->lanes |= emu::lane_bit(lane);
  loses_updates_ |= loses_update;
}

void LaneConflicts::report() const {
  for (const Conflict& conflict : conflicts_) {
    const emu::Place other =
        point_.wave().place(common_.reporter.pc_of(conflict.other.site), emu::lane_bit(conflict.other.lane));
    common_.reporter.report(
        {race_kind_of(access_.space), point_.place(conflict.lanes), other, role_in_race(conflict.other_kind)},
        [&] {
          return fmt::format("{} by another lane of the same wave; {}",
                             describe_race(common_.launch, access_.space, conflict.address,
                                           access_.kind == emu::AccessKind::atomic ? access_.kind : kind_,
                                           conflict.other_kind),
                             loses_updates_
                                 ? "all but one of their updates are lost: use an atomic"
                                 : fmt::format("{}: put a barrier with {} between them",
                                               point_.marks().is_copy ? "any work-item may copy any element"
                                                                      : "the compiler may reorder them",
                                               fence_flag_of(access_.space)));
        });
  }
}

}  // namespace gcn::check
