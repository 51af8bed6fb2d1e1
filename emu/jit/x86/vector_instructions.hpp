// Emits one node of a VectorProgram that is an x86 instruction, in its form for AVX2 or for AVX-512.
#pragma once

#include "emu/jit/x86/vector_registers.hpp"

namespace gcn::emu::jit {

/// The mask register that AVX-512 code may use within one action.
inline constexpr x86::KReg kTested = x86::k1;

/// For AVX-512: whether the node's dwords are made from the bits of a mask register.
bool begins_as_mask_register(const VectorNode& node);
/// For AVX-512: the operand that the node's instruction can take from one.
std::optional<size_t> masking_operand(const VectorProgram& program, Vector value);

void emit_instruction(x86::Assembler& assembler, const VectorProgram& program, VectorRegisters& registers,
                      Vector value);

}  // namespace gcn::emu::jit
