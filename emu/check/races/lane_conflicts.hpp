#pragma once

#include <vector>

#include "emu/check/check.hpp"
#include "emu/check/races/lane_table.hpp"

namespace gcn::check {

/// The rules by which the lanes of one access race with other lanes of their wave.
class LaneConflicts {
 public:
  /// `kind` may be atomic for what the machine code makes a store, and is load for a compare-and-swap.
  /// `number` is unique to the access.
  LaneConflicts(Common& common, const ProgramPoint& point, const emu::Access& access, emu::AccessKind kind,
                uint64_t number)
      : common_(common), point_(point), access_(access), kind_(kind), number_(number) {}

  /// For `bytes` bytes of one lane, from `offset` on. It updates the cell.
  void add(LaneTable::Cell& cell, unsigned lane, unsigned offset, unsigned bytes);
  void report() const;

 private:
  /// With one earlier instruction, or with other lanes of this one.
  struct Conflict {
    LaneTable::Party other;
    emu::AccessKind other_kind;
    uint64_t address;
    emu::LaneMask lanes;
  };

  void add_copied(LaneTable::Cell& cell, unsigned lane, unsigned offset);
  void add_store(LaneTable::Cell& cell, const LaneTable::Party& own, unsigned offset, unsigned bytes);
  void note(LaneTable::Cell& cell, emu::AccessKind other_kind, unsigned lane, unsigned offset,
            bool loses_update = false);

  Common& common_;
  const ProgramPoint& point_;
  const emu::Access& access_;
  emu::AccessKind kind_;
  uint64_t number_;
  std::vector<Conflict> conflicts_;
  bool loses_updates_ = false;
};

}  // namespace gcn::check
