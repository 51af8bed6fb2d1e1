// Barriers that not all work-items of a workgroup reach together.
#pragma once

#include <vector>

#include "emu/check/check.hpp"

namespace gcn::check {

struct GroupBarriers {
  struct Arrival {
    const SiteFacts* barrier = nullptr;
    /// At the wave's latest barrier, or at its end.
    emu::Place place;
    emu::LaneMask items = 0;
    /// The latest barrier that some lanes missed, with those lanes.
    emu::Place missed;
  };

  /// By wave.
  std::vector<Arrival> waves;
  /// Once waves have met at different barriers, it is no news that some end early.
  bool are_out_of_step = false;
};

class BarrierCheck : public CheckOfInstructions {
 public:
  explicit BarrierCheck(Common& common);

  void group_begins(const emu::Workgroup& group, GroupState& state) const;
  void reaches_barrier(const Context& at);
  void barrier_releases(const emu::Workgroup& group, GroupState& state);
  void wave_ends(const emu::Running& now, GroupState& state) const;

  // Its hooks are called on the fast path too.
  static bool vouches_for_site(const SitePlan& /*plan*/) { return true; }
  static bool vouches_for_block(const BlockEntry& /*entry*/) { return true; }
  static bool is_at_rest(WaveState& /*state*/) { return true; }
  static bool vouches_for_loop(const LoopEntry& /*entry*/) { return true; }

 private:
  void check_lanes(const ProgramPoint& point, GroupBarriers::Arrival& wave);

  Reporter& reporter_;
  /// In a language, all work-items must reach the same barrier. In assembly s_barrier counts waves, wherever
  /// they stand and whatever EXEC holds.
  bool is_compiled_;
  /// CollectiveCheck then knows the source's barriers.
  bool is_marked_;
};

}  // namespace gcn::check
