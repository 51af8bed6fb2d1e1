// A straight run of instructions draws no finding about values or wait states if all that it reads is
// defined, and it follows nothing too closely. One test at its start then stands for those checks of all of
// them.
#pragma once

#include <vector>

#include "emu/check/call_stack.hpp"
#include "emu/check/hazards.hpp"
#include "emu/check/value_flow.hpp"
#include "emu/check/waits.hpp"

namespace gcn::check {

class StretchPlan {
 public:
  /// For an instruction that touches no memory.
  static emu::StretchRole role_of(const SiteFacts& facts, const FlowPlan& flow);

  void append(const HazardPlan& hazards, const WaitPlan& waits, const FlowPlan& flow);

  bool is_harmless(emu::LaneMask exec, const HazardWindow& window, const ShadowRegisters& registers) const {
    return !has_hazard_ && registers.are_defined(inputs_, exec) &&
           (!window.has_any_of(too_close_) || !is_too_close(window));
  }

  /// Gives the three the state that follows a harmless stretch. Missing waits are reported here.
  void pass(const emu::Running& now, const CallStack& calls, HazardWindow& window, Scoreboard& scoreboard,
            ShadowRegisters& registers, Reporter& reporter) const;

 private:
  /// Instructions of which only the last changes what is in flight.
  struct Leg {
    RegisterSet touched;
    const WaitPlan* last = nullptr;
    std::vector<const WaitPlan*> plans;
  };

  bool is_too_close(HazardWindow window) const;

  /// Read before they are written.
  RegisterList inputs_;
  RegisterList results_;
  /// See HazardPlan, at the start of the stretch.
  uint64_t too_close_ = 0;
  unsigned wait_states_ = 0;
  bool has_hazard_ = false;
  std::vector<Leg> legs_;
  /// What it leaves of an empty window.
  HazardWindow window_;
  /// The first few, which may be too close to what came before.
  std::vector<const HazardPlan*> head_;
  RegisterSet written_;
};

}  // namespace gcn::check
