// Who has touched each byte of a memory: as few records as still prove every race that a later access makes.
#pragma once

#include <array>
#include <cstdint>
#include <deque>

#include "emu/check/containers.hpp"
#include "emu/check/footprint.hpp"
#include "emu/check/races/ordering.hpp"
#include "emu/check/site_facts.hpp"

namespace gcn::check {

/// Whether a store took the place of another value. If so, a store of its value still races with the other.
enum class Replaced : uint8_t { nothing, before_barrier, since_barrier };

/// One access to some dwords of a line.
struct Record {
  uint64_t dwords;
  Time time;
  uint64_t spread_key;
  WaveId who;
  SiteId site;
  /// The next older record of the line. 0 for none.
  uint32_t next;
  uint16_t shape;
  uint8_t width;
  emu::AccessKind kind : 2;
  Replaced replaced : 2;
  /// A load that is meant to watch atomics, or a compare-and-swap, which a plain load may prepare.
  bool tolerant : 1;
  /// A load of what its wave had stored, to which a store of the same value makes no difference.
  bool reads_own_store : 1;

  Spread spread() const { return {spread_key, shape, width}; }
};

/// The masks sum up the line's records, so that most accesses need not look at them. Arrays go by AccessKind.
struct LineHistory {
  /// What the wave that `owner` stands for can do again with no effect on races.
  Time owner = 0;
  std::array<uint64_t, 3> repeatable{};
  std::array<uint64_t, 3> touched{};
  /// Touched before the present owner came.
  uint64_t foreign = 0;
  /// Touched by two parties, one of which any later access is bound to race with if it can.
  std::array<uint64_t, 3> witnessed{};
  /// The youngest party with a record here, and its dwords.
  Time party = 0;
  uint64_t party_dwords = 0;
  uint32_t newest = 0;
  /// Once part of a dword was touched, this stands for byte 0 of each. One more than the index of the rest.
  uint32_t other_bytes = 0;
};

/// The access that is being added to a history.
class Visitor {
 public:
  virtual bool precedes(const Record& earlier) const = 0;
  /// For a store: the dwords in which it changes a byte of `piece`.
  virtual uint64_t changed_dwords(const Piece& piece) = 0;
  virtual void races_with(const Record& earlier, const Piece& piece) = 0;

  /// Its record, but for the dwords.
  Record record{};
  /// Stands for the wave until it next synchronises.
  Time owner = 0;
  Time since_barrier = 0;
  /// Parties cannot order each other by barriers: workgroups, or in LDS the waves between two barriers.
  /// The younger have the larger numbers.
  Time party = 0;
  bool parties_are_waves = false;
  bool left_record = false;

 protected:
  ~Visitor() = default;
};

/// The records of any number of lines.
class AccessHistory {
 public:
  /// The lines must be cleared too.
  void clear() {
    records_.clear();
    free_ = 0;
    other_bytes_.clear();
  }

  void visit(LineHistory& line, const Piece& piece, Visitor& visitor) {
    if (piece.bytes == kWholeDword && line.other_bytes == 0) [[likely]] {
      visit_plane(line, piece, visitor);
    } else {
      visit_bytes(line, piece, visitor);
    }
  }

 private:
  void visit_plane(LineHistory& line, const Piece& piece, Visitor& visitor) {
    const auto kind = static_cast<size_t>(visitor.record.kind);
    const bool owned = line.owner == visitor.owner;
    const uint64_t dwords = piece.dwords & ~(owned ? line.repeatable[kind] : 0);
    if (dwords == 0) return;
    const uint64_t opposed =
        dwords & opposed_to(visitor.record.kind, line, owned ? line.foreign : ~uint64_t{0});
    if (opposed != 0 || (dwords & ~line.witnessed[kind]) != 0)
      add(line, piece.with(dwords), opposed != 0, visitor);
  }

  static uint64_t opposed_to(emu::AccessKind kind, const LineHistory& line, uint64_t foreign) {
    const auto& [loaded, stored, updated] = line.touched;
    return stored | (foreign & ((kind != emu::AccessKind::load ? loaded : 0) |
                                (kind != emu::AccessKind::atomic ? updated : 0)));
  }

  void visit_bytes(LineHistory& line, const Piece& piece, Visitor& visitor);
  LineHistory copy_of(const LineHistory& line);
  void add(LineHistory& line, const Piece& piece, bool opposed, Visitor& visitor);
  void add_store(LineHistory& line, const Piece& piece, Visitor& visitor);
  void add_load_or_atomic(LineHistory& line, const Piece& piece, Visitor& visitor);
  uint64_t stored_by(const LineHistory& line, WaveId who, Time since) const;
  void keep(LineHistory& line, uint64_t dwords, const Piece& piece, Replaced replaced, Visitor& visitor);
  uint32_t allocate(const Record& record);
  template <class Visit>
  void for_each_overlap(LineHistory& line, uint64_t dwords, Visit visit);

  /// Number 0 stands for none.
  Record& at(uint32_t number) const { return records_[number - 1]; }

  Pile<Record> records_;
  uint32_t free_ = 0;
  std::deque<std::array<LineHistory, 3>> other_bytes_;
};

}  // namespace gcn::check
