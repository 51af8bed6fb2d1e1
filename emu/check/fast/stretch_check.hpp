// A straight run of instructions draws no finding about values or wait states if all that it reads is
// defined, and it follows nothing too closely. One test at its start then stands for those checks of all.
#pragma once

#include <optional>
#include <vector>

#include "emu/check/blame.hpp"
#include "emu/check/sync/hazards.hpp"
#include "emu/check/sync/waits.hpp"
#include "emu/check/undefined/value_flow.hpp"

namespace gcn::check {

class StretchPlan {
 public:
  /// For an instruction that is no PlainAccess.
  static emu::StretchRole role_of(const SiteFacts& facts, const FlowPlan& flow);

  void append(const HazardPlan& hazards, const WaitPlan& waits, const FlowPlan& flow);

  void prefetch() const {
    __builtin_prefetch(&results_);
    __builtin_prefetch(&window_);
    for (const Leg& leg : legs_) __builtin_prefetch(&leg.change);
  }

  bool has_hazard(const HazardWindow& window) const {
    return has_hazard_ || (window.has_any_of(too_close_) && is_too_close(window));
  }
  bool reads_only_defined(const ShadowRegisters& registers, emu::LaneMask exec) const {
    return registers.are_defined(inputs_, exec);
  }
  /// Whether only instructions that need no values to pass them on meet undefined bits.
  bool can_follow_blindly(const ShadowRegisters& registers, emu::LaneMask exec) const;

  /// These give each check the state that follows the stretch. The first two go with the two above.
  void define_results(ShadowRegisters& registers, emu::LaneMask exec) const {
    registers.define(results_, exec);
  }
  void follow_blindly(const emu::Running& now, const Blame& calls, ValueFlow& flow,
                      ShadowRegisters& registers) const;
  void pass_hazards(HazardWindow& window) const {
    if (wait_states_ >= HazardWindow::kLongestNeed) {
      window = window_;
    } else {
      window.pass(window_, wait_states_);
    }
  }
  /// Missing waits are reported here.
  void pass_waits(const emu::Running& now, const Blame& calls, Scoreboard& scoreboard, Reporter& reporter) {
    if (!scoreboard.is_empty()) {
      walk_legs(now, calls, scoreboard, reporter);
    } else if (may_leave_work_) {
      may_leave_work_ = walk_legs(now, calls, scoreboard, reporter) || !scoreboard.is_empty();
    }
  }

 private:
  struct Member {
    const HazardPlan& hazards;
    const WaitPlan& waits;
    const FlowPlan& flow;
  };
  /// Members of which only the last changes what is in flight.
  struct Leg {
    RegisterSet touched;
    const WaitPlan* change = nullptr;
    /// Those of `change`, if it is a wait.
    std::optional<isa::WaitCounts> counts;
    uint32_t begin = 0;
    uint32_t end = 0;
  };

  bool is_too_close(HazardWindow window) const;
  /// Whether any member touched a register in flight.
  bool walk_legs(const emu::Running& now, const Blame& calls, Scoreboard& scoreboard,
                 Reporter& reporter) const;

  /// See HazardPlan, at the start of the stretch.
  uint64_t too_close_ = 0;
  unsigned wait_states_ = 0;
  bool has_hazard_ = false;
  /// Until it is seen to wait, in time, for all that it issues.
  bool may_leave_work_ = true;
  /// Read before they are written.
  RegisterList inputs_;
  RegisterList results_;
  std::vector<Leg> legs_;
  /// What it leaves of an empty window.
  HazardWindow window_;
  std::vector<Member> members_;
  RegisterSet written_;
};

}  // namespace gcn::check
