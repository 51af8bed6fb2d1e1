// Follows undefined bits through the instructions that touch no memory.
#pragma once

#include <array>
#include <vector>

#include "emu/check/reporter.hpp"
#include "emu/check/undefined/shadow.hpp"
#include "emu/check/undefined/trial.hpp"

namespace gcn::check {

struct FlowPlan {
  FlowPlan(const SiteFacts& facts, const isa::Target& target);

  enum class Rule : uint8_t {
    /// A memory instruction, which MemoryFlow follows.
    memory,
    /// See Trials.
    by_trial,
    /// v_mov_b32, and s_mov between registers.
    copy,
    scalar_copy,
    /// Any undefined bit poisons its lane's result: most float operations.
    arithmetic,
    compare,
    read_lane,
    write_lane,
    /// An undefined source poisons the whole result: instructions that also read LDS.
    wholly,
    /// Its sources steer the wave.
    control,
  };

  /// It has a result, which depends on registers alone, and it does not steer the wave.
  bool only_computes() const { return rule == Rule::by_trial || rule == Rule::compare || needs_no_values(); }
  bool needs_no_values() const {
    return rule == Rule::copy || rule == Rule::scalar_copy || rule == Rule::arithmetic;
  }

  /// Whether none of its registers is undefined in `lanes`: the usual case, in which there is nothing to do.
  bool is_clean(const ShadowRegisters& registers, emu::LaneMask lanes) const {
    emu::LaneMask undefined = 0;
    for (const Register id : first_registers) undefined |= registers.undefined(id);
    for (const Register id : further_registers) undefined |= registers.undefined(id);
    return (undefined & (lanes != 0 ? lanes : emu::kAllLanes)) == 0;
  }

  /// The registers that `is_clean` tests. Most instructions need none of `further_registers`.
  std::array<Register, 5> first_registers;
  Rule rule;
  /// It does arithmetic, and does not merely move bits: its result cannot be copied padding.
  bool computes = false;
  std::vector<Register> further_registers;
  /// What the result depends on: with the destination, if it may keep a part of that.
  std::vector<Register> sources;
  std::vector<Register> results;
};

class ValueFlow {
 public:
  ValueFlow(const emu::StepSettings& settings, Reporter& reporter)
      : settings_(settings), reporter_(reporter), trials_(settings) {}

  /// Before the instruction, this gives the shadow registers the state that follows it.
  void follow(const ProgramPoint& point, const FlowPlan& plan, ShadowRegisters& registers);

  /// Makes all results undefined in `lanes`.
  void poison(const ProgramPoint& point, const FlowPlan& plan, ShadowRegisters& registers,
              emu::LaneMask lanes, Origin origin);

 private:
  void by_trial(const ProgramPoint& point, const FlowPlan& plan, ShadowRegisters& registers);
  void poison_each_lane(const ProgramPoint& point, const FlowPlan& plan, ShadowRegisters& registers,
                        emu::LaneMask lanes);
  void steer(const ProgramPoint& point, const FlowPlan& plan, ShadowRegisters& registers);
  void check_exec(const ProgramPoint& point, ShadowRegisters& registers);

  const emu::StepSettings& settings_;
  Reporter& reporter_;
  Trials trials_;
  std::array<Origin, emu::kWaveSize> origins_;
};

}  // namespace gcn::check
