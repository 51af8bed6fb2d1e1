// Scalar ALU instructions, in general-purpose registers.
#pragma once

#include "emu/jit/frontend/recording.hpp"
#include "emu/jit/x86/scalar_cache.hpp"
#include "emu/jit/x86/workspace.hpp"
#include "isa/codec/instruction.hpp"

namespace gcn::emu::jit {

/// Whether all sources are registers that the wave has, or constants.
bool has_plain_scalar_operands(const isa::Instruction& instruction, const StepSettings& settings);

/// `recording` is that of `instruction`. Without its flag, SCC is left alone.
void emit_scalar(x86::Assembler& assembler, ScalarCache& cache, const isa::Instruction& instruction,
                 const Recording& recording, const StepSettings& settings);

}  // namespace gcn::emu::jit
