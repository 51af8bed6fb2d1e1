// A straight run of arithmetic draws no finding if all that it reads is defined and has arrived. One test at
// its start then stands for all the checks of all its instructions.
#pragma once

#include <vector>

#include "emu/check/hazards.hpp"
#include "emu/check/value_flow.hpp"
#include "emu/check/waits.hpp"

namespace gcn::check {

class StretchPlan {
 public:
  /// Whether an instruction can be part of one: it leaves EXEC alone, and has no hazard with others that can.
  static bool admits(const HazardPlan& hazards, const FlowPlan& flow);

  void append(const HazardPlan& hazards, const FlowPlan& flow);

  /// If nothing can go wrong, this gives the three the state that follows the stretch.
  bool passes(emu::LaneMask exec, HazardWindow& window, const Scoreboard& scoreboard,
              ShadowRegisters& registers) const;

 private:
  RegisterSet touched_;
  RegisterSet written_;
  /// Read before they are written.
  std::vector<Register> inputs_;
  std::vector<Register> results_;
  /// See HazardPlan, at the start of the stretch.
  uint64_t too_close_ = 0;
  unsigned wait_states_ = 0;
  /// The last few, which what follows may be too close to.
  std::vector<const HazardPlan*> tail_;
};

}  // namespace gcn::check
