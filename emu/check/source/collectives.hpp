// What all work-items of a workgroup must reach together, with the same arguments: barriers, asynchronous
// copies, and the waits for those.
#pragma once

#include <vector>

#include "emu/check/check.hpp"

namespace gcn::check {

struct GroupCollectives {
  /// As the first wave to get there has made it.
  struct Call {
    const emu::Mark* mark;
    emu::Place place;
    std::array<uint32_t, emu::kCopyEvent> arguments{};
  };

  struct Progress {
    emu::LaneMask items = 0;
    uint64_t calls = 0;
    bool has_ended = false;
    /// The latest call that some lanes missed, with those lanes.
    emu::Place missed;
    emu::Place end;
  };

  std::vector<Progress> waves;
  /// Those since all waves last had made the same number, which is `first_call`.
  std::vector<Call> calls;
  uint64_t first_call = 0;
  /// How many of those the waves that have not ended have still to make, together.
  uint64_t calls_due = 0;
  uint32_t waves_alive = 0;
  /// After that, each later call would seem wrong too.
  bool are_out_of_step = false;
};

class CollectiveCheck : public CheckOfInstructions {
 public:
  explicit CollectiveCheck(Common& common) : reporter_(common.reporter), is_on_(common.source.has_marks()) {}

  static void plan_site(SitePlan& plan);
  void group_begins(const emu::Workgroup& group, GroupState& state) const;
  void before(const Context& at);
  void wave_ends(const emu::Running& now, GroupState& state);

  static bool vouches_for_site(const SitePlan& plan);
  static bool vouches_for_block(const BlockEntry& /*entry*/) { return true; }
  static bool is_at_rest(WaveState& /*state*/) { return true; }
  static bool vouches_for_loop(const LoopEntry& /*entry*/) { return true; }
  void pass_fence(const Context& at) { before(at); }

 private:
  using Call = GroupCollectives::Call;

  void check_lanes(const Context& at, GroupCollectives& group);
  void add_call(const Context& at, GroupCollectives& group);
  void compare(const Call& first, const Call& own, GroupCollectives& group);
  void report_absent_wave(const Call& call, const GroupCollectives::Progress& absent,
                          GroupCollectives& group);

  Reporter& reporter_;
  bool is_on_;
};

}  // namespace gcn::check
