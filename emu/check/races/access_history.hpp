// Who has touched each byte of a memory: as few records as still prove every race that a later access makes.
#pragma once

#include <array>
#include <cstdint>
#include <deque>

#include "emu/check/races/record_store.hpp"
#include "emu/runtime/team_memory.hpp"

namespace gcn::check {

/// The masks sum up the line's records, so that most accesses need not look at them. Arrays go by AccessKind.
struct LineHistory {
  /// The wave that touched the line last (see NewAccess::owner), and the dwords that it can access again with
  /// no effect on races.
  Time owner = 0;
  std::array<uint64_t, 3> repeatable{};
  std::array<uint64_t, 3> touched{};
  /// The dwords that were touched before the present owner came.
  uint64_t foreign = 0;
  /// The dwords with records of two parties. A later access differs in party from one of them, so more
  /// records would show no more races.
  std::array<uint64_t, 3> witnessed{};
  /// The youngest party with a record here, and its dwords.
  Time party = 0;
  uint64_t party_dwords = 0;
  LineRecords records;
  /// Once part of a dword has been touched, this history is that of byte 0 of each dword, and this is one
  /// more than the index of those of bytes 1 to 3.
  uint32_t other_bytes = 0;
};

/// The access that is being added to a history.
class NewAccess {
 public:
  virtual bool precedes(const Record& earlier) const = 0;
  /// For a store: the dwords in which it changes a byte of `piece`.
  virtual uint64_t changed_dwords(const Piece& piece) = 0;
  virtual void races_with(const Record& earlier, const Piece& piece) = 0;
  /// In place of a race with a store, for an access that reads a flag.
  virtual void reads_flag_of(const Record& /*store*/, const Piece& /*piece*/) {}

  /// The record that it leaves, with `dwords` still unset.
  Record record{};
  /// A time that identifies the wave, until it next synchronises.
  Time owner = 0;
  Time since_barrier = 0;
  /// A party is a set of waves that no barrier orders with any other: a workgroup, or in LDS one wave between
  /// two barriers. It is identified by the time at which it began.
  Time party = 0;
  bool parties_are_waves = false;
  bool left_record = false;
  /// It touches many lines of global memory.
  bool is_scattered = false;
  /// See Footprint::addresses.
  const uint64_t* addresses = nullptr;

 protected:
  /// `access` has the time, the wave, the site and the kind.
  void describe(const Footprint& footprint, const Record& access, emu::Space space, Time group_began,
                Time wave_since_barrier) {
    constexpr size_t kManyPieces = 8;
    record = access;
    record.lane_key = footprint.lane_map.key;
    record.pattern = footprint.lane_map.pattern;
    record.width = footprint.lane_map.width;
    // Every atomic moves the wave's clock on, but stays as repeatable as it was.
    owner = access.kind == emu::AccessKind::atomic ? wave_since_barrier : access.time;
    since_barrier = wave_since_barrier;
    parties_are_waves = space == emu::Space::lds;
    party = parties_are_waves ? wave_since_barrier : group_began;
    is_scattered = space == emu::Space::global && footprint.pieces.size() >= kManyPieces;
    addresses = footprint.addresses;
  }

  ~NewAccess() = default;
};

/// The records of any number of lines.
class AccessHistory {
 public:
  /// The lines must be cleared too.
  void clear() {
    records_.clear();
    other_bytes_.clear();
  }

  void visit(LineHistory& line, const Piece& piece, NewAccess& incoming) {
    if (piece.bytes == kWholeDword && line.other_bytes == 0) [[likely]] {
      visit_plane(line, piece, incoming);
    } else {
      visit_bytes(line, piece, incoming);
    }
  }

  /// Whether a load or an atomic, by any wave, could neither race nor show a later race that the line does
  /// not yet show.
  static bool ignores(emu::AccessKind kind, const LineHistory& line, uint64_t dwords) {
    return line.other_bytes == 0 && (dwords & (opposed_to(kind, line, ~uint64_t{0}) |
                                               ~line.witnessed[static_cast<size_t>(kind)])) == 0;
  }
  size_t table_count() const { return records_.table_count(); }
  void add_to(emu::Territory& territory, uint64_t number, const LineHistory& line) const;

 private:
  void visit_plane(LineHistory& line, const Piece& piece, NewAccess& incoming) {
    const auto kind = static_cast<size_t>(incoming.record.kind);
    const bool owned = line.owner == incoming.owner;
    const uint64_t dwords = piece.dwords & ~(owned ? line.repeatable[kind] : 0);
    if (dwords == 0) return;
    const uint64_t opposed =
        dwords & opposed_to(incoming.record.kind, line, owned ? line.foreign : ~uint64_t{0});
    if (opposed != 0 || (dwords & ~line.witnessed[kind]) != 0)
      add(line, piece.with(dwords), opposed != 0, incoming);
  }

  static uint64_t opposed_to(emu::AccessKind kind, const LineHistory& line, uint64_t foreign) {
    const auto& [loaded, stored, updated] = line.touched;
    return stored | (foreign & ((kind != emu::AccessKind::load ? loaded : 0) |
                                (kind != emu::AccessKind::atomic ? updated : 0)));
  }

  void visit_bytes(LineHistory& line, const Piece& piece, NewAccess& incoming);
  LineHistory copy_of(const LineHistory& line);
  void add(LineHistory& line, const Piece& piece, bool opposed, NewAccess& incoming);
  void add_store(LineHistory& line, const Piece& piece, NewAccess& incoming);
  void add_load_or_atomic(LineHistory& line, const Piece& piece, NewAccess& incoming);
  uint64_t stored_by(LineHistory& line, uint64_t dwords, WaveId who, Time since);
  void keep(LineHistory& line, uint64_t dwords, const Piece& piece, Replaced replaced, NewAccess& incoming);
  uint64_t keep_shared(LineHistory& line, const Record& record, const Piece& piece,
                       const NewAccess& incoming);

  RecordStore records_;
  std::deque<std::array<LineHistory, 3>> other_bytes_;
};

}  // namespace gcn::check
