// Where the records of accesses are kept. A line has a list of them; but a scattered access would put one in
// each of 64 lines for one dword each, so those share their record through tables of four bytes per dword.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "emu/check/footprint.hpp"
#include "emu/check/races/ordering.hpp"
#include "emu/check/site_facts.hpp"
#include "emu/state/paged_vector.hpp"

namespace gcn::check {

/// Whether a store took the place of another value. If so, a store of its value still races with the other.
enum class Replaced : uint8_t { nothing, before_barrier, since_barrier };

/// One access to some dwords of a line.
struct Record {
  uint64_t dwords;
  Time time;
  uint64_t lane_key;
  WaveId who;
  SiteId site;
  /// The next older record of the line, or 0. A shared record counts its users here.
  uint32_t next;
  uint16_t pattern;
  uint8_t width;
  emu::AccessKind kind : 2;
  Replaced replaced : 2;
  /// It does not race with atomics or loads: an atomic load, or a compare-and-swap, which a plain load may
  /// prepare.
  bool tolerant : 1;
  /// It does not race with stores: see AccessPaths.
  bool reads_flag : 1;
  /// A load of what its wave had stored, to which a store of the same value makes no difference.
  bool reads_own_store : 1;

  LaneMap lane_map() const { return {lane_key, pattern, width}; }
  /// Whether the two differ at most in their dwords and, if irregular, their lanes.
  bool is_like(const Record& other) const {
    return time == other.time && site == other.site && pattern == other.pattern && width == other.width &&
           kind == other.kind && replaced == other.replaced && reads_own_store == other.reads_own_store &&
           (pattern == LaneMap::kIrregular || lane_key == other.lane_key);
  }
};

/// The records of one line. Numbers count from 1, and 0 stands for none.
struct LineRecords {
  uint32_t newest = 0;
  uint32_t first_table = 0;
};

class RecordStore {
 public:
  /// The lines must be cleared too.
  void clear();

  Record* newest_of(const LineRecords& line) const {
    return line.newest != 0 ? &record(line.newest) : nullptr;
  }
  void add(LineRecords& line, const Record& added) {
    const uint32_t number = take_free(records_, free_record_);
    record(number) = added;
    record(number).next = std::exchange(line.newest, number);
  }
  /// Adds one dword of a scattered access, which `lane` makes if it is irregular. False if there is no room.
  bool add_shared(LineRecords& line, const Record& added, unsigned dword, unsigned lane);
  LineRecords copy_of(const LineRecords& line);
  size_t table_count() const { return tables_.size(); }

  /// Calls visit(record, overlap), which may take dwords from the record.
  template <class Visit>
  void for_each_overlap(LineRecords& line, uint64_t dwords, Visit visit);

 private:
  struct Cell {
    uint32_t shared : 26;
    uint32_t lane : 6;
  };
  struct Table {
    uint64_t used;
    uint32_t next;
    std::array<Cell, 64> cells;
  };

  static uint32_t take_free(emu::PagedVector<Record>& pile, uint32_t& first_free) {
    if (first_free != 0) return std::exchange(first_free, pile[first_free - 1].next);
    pile.add();
    return pile.size();
  }
  Record& record(uint32_t number) const { return records_[number - 1]; }
  Record& shared(uint32_t number) const { return shared_[number - 1]; }
  Table& table(uint32_t number) const { return tables_[number - 1]; }
  void release_shared(uint32_t number);

  emu::PagedVector<Record> records_;
  emu::PagedVector<Record> shared_;
  emu::PagedVector<Table> tables_;
  uint32_t free_record_ = 0;
  uint32_t free_shared_ = 0;
  uint32_t latest_shared_ = 0;
};

template <class Visit>
void RecordStore::for_each_overlap(LineRecords& line, uint64_t dwords, Visit visit) {
  for (uint32_t* link = &line.newest; *link != 0;) {
    const uint32_t number = *link;
    Record& listed = record(number);
    if ((listed.dwords & dwords) != 0) visit(listed, listed.dwords & dwords);
    if (listed.dwords != 0) {
      link = &listed.next;
    } else {
      *link = std::exchange(listed.next, std::exchange(free_record_, number));
    }
  }
  for (uint32_t number = line.first_table; number != 0; number = table(number).next) {
    emu::for_each_lane(table(number).used & dwords, [&](unsigned dword) {
      const Cell cell = table(number).cells[dword];
      Record single = shared(cell.shared);
      single.dwords = uint64_t{1} << dword;
      if (single.pattern == LaneMap::kIrregular) single.lane_key = emu::lane_bit(cell.lane);
      visit(single, single.dwords);
      if (single.dwords != 0) return;
      table(number).used &= ~(uint64_t{1} << dword);
      release_shared(cell.shared);
    });
  }
}

}  // namespace gcn::check
