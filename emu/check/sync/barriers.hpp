// Barriers that not all work-items of a workgroup reach together.
#pragma once

#include <vector>

#include "emu/check/blame.hpp"
#include "emu/check/reporter.hpp"
#include "emu/check/site_facts.hpp"

namespace gcn::check {

/// Of one workgroup.
class BarrierCheck {
 public:
  /// In OpenCL C a barrier is for every work-item. In assembly it is for waves, whatever EXEC holds.
  void reset(const emu::Workgroup& group, bool for_every_item);

  /// `calls` must stay as it is while the wave waits.
  void arrive(const Moment& moment, const Blame& calls, Reporter& reporter);
  void end(const emu::Wave& wave, const SiteFacts& last);
  void release(const emu::Workgroup& group, Reporter& reporter);

 private:
  struct Attendance {
    const SiteFacts* barrier = nullptr;
    const Blame* calls = nullptr;
    /// At its latest barrier, or at its end.
    emu::Place place;
    emu::LaneMask items = 0;
    /// The latest barrier that some lanes missed, with those lanes.
    emu::Place missed;
  };

  static void check_lanes(const Moment& moment, Attendance& wave, Reporter& reporter);

  std::vector<Attendance> waves_;
  bool for_every_item_ = false;
  /// Once waves have met at different barriers, it is no news that some end early.
  bool out_of_step_ = false;
};

}  // namespace gcn::check
