// Races between the lanes of one wave. They run in lockstep, but the compiler thinks of one work-item at a
// time, and reorders its accesses unless a fence or `volatile` forbids that. Only marked code tells where
// those are.
#pragma once

#include <cstdint>
#include <vector>

#include "emu/check/check.hpp"
#include "emu/check/races/lane_window.hpp"
#include "emu/check/races/ordering.hpp"

namespace gcn::check {

struct WaveLanes {
  LaneWindow lds;
  /// The first `buffers_in_use` are for a buffer each. The others are kept for their memory.
  std::vector<LaneWindow> buffers;
  size_t buffers_in_use = 0;
};

class LaneRaceCheck : public Check {
 public:
  explicit LaneRaceCheck(Common& common);

  void reaches_barrier(const Context& at);
  void wave_ends(const emu::Running& now, GroupState& state);
  void before(const Context& at);
  void on_access(const Context& at, const AccessEvent& event);

  // It needs no values but those of a store, which no other store to its space precedes in the block.
  static bool vouches_for_site(const SitePlan& /*plan*/) { return true; }
  static bool vouches_for_block(const BlockEntry& /*entry*/) { return true; }
  static bool is_at_rest(WaveState& /*state*/) { return true; }
  static bool vouches_for_loop(const LoopEntry& /*entry*/) { return true; }
  static bool vouches_for_access(const PlannedAccess& /*access*/) { return true; }
  bool vouches_for_batch(const BlockEntry& entry, const LoadBatch& batch) const;
  static bool ignores_input(const PlannedAccess& /*access*/) { return true; }
  void pass_access(const PlannedAccess& access);
  void pass_batch(const BlockEntry& entry, const LoadBatch& batch);
  void pass_fence(const Context& at);

 private:
  void forget(WaveLanes& wave, Fences fences);
  /// For an access to global memory, whose first lane has `address`.
  static bool counts(const emu::Wave& wave, bool is_scalar, bool writes, const emu::Region& region,
                     const BufferFacts& buffer, uint64_t address);
  /// See GroupRaces::lds_is_safe.
  static bool is_lds_safe(const BlockEntry& entry);
  void pass_scalar_load(PlannedAccess access, LaneWindow& window);
  void check_unlisted(PlannedAccess access, LaneWindow& window);
  void check(const Context& at, const emu::Access& access, LaneWindow& window, LaneWindow::Range range);

  Common& common_;
  bool is_on_;
  uint64_t accesses_ = 0;
  LaneTools tools_;
};

}  // namespace gcn::check
