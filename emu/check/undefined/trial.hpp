// Finds which bits of a result depend on undefined bits, with no rule for any operation: it runs the
// instruction itself on copies of the registers, with the undefined bits set in several ways.
#pragma once

#include <memory>
#include <vector>

#include "emu/check/undefined/shadow.hpp"
#include "emu/semantics/step.hpp"

namespace gcn::check {

class Trials {
 public:
  struct Result {
    Register id;
    /// The bits that were not the same in all trials. A scalar register has them in lane 0.
    emu::Lanes unsettled;
    emu::Lanes first;
  };

  explicit Trials(const emu::StepSettings& settings);

  /// One result for each register that the instruction writes, valid until the next call.
  std::vector<Result>& run(const ProgramPoint& point, const ShadowRegisters& registers);

 private:
  struct Input {
    Register id;
    emu::Lanes undefined;
  };

  const emu::Step& step_of(const emu::Site& site);
  void gather_inputs(const SiteFacts& facts, const ShadowRegisters& registers);
  void set_inputs(const emu::Wave& real, unsigned trial, isa::Type type);
  void note_results(bool first);

  emu::StepSettings settings_;
  /// By site.
  std::vector<std::unique_ptr<emu::Step>> steps_;
  emu::Wave wave_;
  std::vector<Input> inputs_;
  std::vector<Result> results_;
};

}  // namespace gcn::check
