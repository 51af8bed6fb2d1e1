#pragma once

#include <utility>

#include "emu/semantics/step.hpp"
#include "isa/codec/operation.hpp"

namespace gcn::emu::jit {

/// A copy of the wave that a block is compiled for. It walks along with the compiler, which guesses from its
/// registers. It stores nothing, so they may be wrong: compiled code tests every guess.
class SampleWave {
 public:
  SampleWave(Wave wave, const Surroundings& surroundings, const StepSettings& settings)
      : wave_(std::move(wave)),
        surroundings_{.lds = surroundings.lds, .memory = surroundings.memory},
        settings_(settings) {}

  const Wave& wave() const { return wave_; }

  void pass(const isa::Instruction& instruction) {
    const isa::Operation& operation = isa::operation(instruction.op);
    const auto prepare = operation.unit == isa::Unit::vector_alu        ? prepare_vector
                         : operation.unit == isa::Unit::scalar_alu      ? prepare_scalar
                         : operation.memory.action == isa::Action::load ? prepare_memory
                                                                        : nullptr;
    const std::unique_ptr<Step> step = prepare != nullptr ? prepare(instruction, settings_) : nullptr;
    if (step && !surroundings_.fault) step->run(wave_, surroundings_);
  }

 private:
  Wave wave_;
  Surroundings surroundings_;
  const StepSettings& settings_;
};

}  // namespace gcn::emu::jit
