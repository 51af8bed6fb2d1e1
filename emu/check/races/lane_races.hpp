// Races between the lanes of one wave. They run in lockstep, but the compiler thinks of one work-item at a
// time, and reorders its accesses unless a fence or `volatile` forbids that. Only marked code tells where
// those are.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "emu/check/check.hpp"
#include "emu/check/races/lane_table.hpp"
#include "emu/check/races/ordering.hpp"
#include "emu/state/region_table.hpp"

namespace gcn::check {

/// What one wave has done in one space since its latest fence. An access is only listed until one comes that
/// it may race with; then both go into the LaneTable.
struct LaneWindow {
  struct Range {
    uint64_t begin = UINT64_MAX;
    uint64_t end = 0;

    bool meets(const Range& other) const { return begin < other.end && other.begin < end; }
    void cover(const Range& other) { *this = {std::min(begin, other.begin), std::max(end, other.end)}; }
  };
  struct Listed {
    Range range;
    uint64_t first;
    SiteId site;
    /// For irregular lanes, which of the wave's they were, counting from 0.
    uint32_t irregular_number;
    uint16_t pattern;
    uint8_t width;
    bool is_volatile;
  };
  /// The hulls of the accesses to one buffer, or to LDS.
  struct Extent {
    const emu::Region* region;
    Range listed_loads;
    Range listed_stores;
    Range tabled_loads;
    Range tabled_writes;
  };
  struct IrregularLanes {
    emu::Lanes values;
    emu::LaneMask lanes;
  };

  uint64_t epoch = 0;
  std::vector<Listed> loads;
  std::vector<Listed> stores;
  std::vector<Extent> extents;
  /// A ring of the latest.
  std::vector<IrregularLanes> irregular;
  uint32_t irregular_count = 0;
};

class LaneRaceCheck : public Check {
 public:
  explicit LaneRaceCheck(Common& common);

  void group_begins(const emu::Workgroup& group, GroupState& state);
  void reaches_barrier(const Context& at);
  void before(const Context& at);
  void on_access(const Context& at, const AccessEvent& event);

  // It needs no values but those of a store, which is the first of its block.
  static bool vouches_for_site(const SitePlan& plan);
  static bool vouches_for_block(const BlockEntry& /*entry*/) { return true; }
  static bool vouches_for_access(const PlannedAccess& /*access*/) { return true; }
  bool vouches_for_batch(const BlockEntry& entry, const LoadBatch& batch) const;
  void pass_access(const PlannedAccess& access);
  void pass_batch(const BlockEntry& entry, const LoadBatch& batch) const;

 private:
  void pass_fence(WaveState& wave, Fences fences);
  bool is_left_out(const Context& at, const emu::AccessShape& access, emu::Space space,
                   const emu::Region* region);
  bool may_race(const LaneWindow& window, const LaneWindow::Extent& extent, const PlannedAccess& access);
  void move_to_table(LaneWindow& window, LaneWindow::Extent& extent, LaneWindow::Range range,
                     emu::AccessKind kind);
  void check(const Context& at, const emu::Access& access, const emu::Region* region,
             LaneWindow::Range range);

  Common& common_;
  bool is_on_;
  uint64_t epochs_ = 0;
  uint64_t accesses_ = 0;
  LaneTable table_;
  emu::RegionTable<bool> has_stores_;
};

}  // namespace gcn::check
