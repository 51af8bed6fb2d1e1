// Emits one node of a VectorProgram that is an x86 instruction, in its form for AVX2 or for AVX-512.
#pragma once

#include "emu/jit/x86/vector_registers.hpp"

namespace gcn::emu::jit {

/// The mask register that AVX-512 code may use within one action.
inline constexpr x86::KReg kTested = x86::k1;

void emit_instruction(x86::Assembler& assembler, const VectorProgram& program, VectorRegisters& registers,
                      Vector value);

}  // namespace gcn::emu::jit
