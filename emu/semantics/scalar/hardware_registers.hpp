#pragma once

#include <cstdint>

#include "emu/semantics/scalar/operand.hpp"
#include "emu/semantics/step.hpp"
#include "isa/codec/immediates.hpp"

namespace gcn::emu {

/// What an s_set_gpr_idx_* does: the `changed_bits` of M0 become those of the index and of `operands`.
struct IndexingChange {
  static constexpr uint32_t kIndexBits = 0xff;

  isa::Op op;
  ScalarSource index;
  uint32_t operands = 0;
  uint32_t changed_bits = 0;

  static IndexingChange of(const isa::Instruction& instruction, const StepSettings& settings);
  Mode mode_after(Mode mode) const {
    if (op == isa::Op::s_set_gpr_idx_on) mode.bits |= Mode::kGprIndexing;
    if (op == isa::Op::s_set_gpr_idx_off) mode.bits &= ~Mode::kGprIndexing;
    return mode;
  }
};

/// What s_getreg_b32 sees. A register that the chip lacks reads 0.
uint32_t read_hardware_register(const Wave& wave, isa::HardwareRegister id, const StepSettings& settings);

}  // namespace gcn::emu
