// Emits the AVX2 or AVX-512 instructions that work on one chunk.
#pragma once

#include "emu/jit/x86/register_allocator.hpp"

namespace gcn::emu::jit {

// The registers that a loop sets up for its body, besides kChunkOfVgprs.
inline constexpr x86::Gpq kFirstLane = x86::rcx;
/// kFirstLane / 8: the byte of a lane mask at which the chunk begins.
inline constexpr x86::Gpq kMaskByte = x86::rdx;
/// These collect the lane masks that the loop gives, chunk by chunk.
inline constexpr std::array<x86::Gpq, ProgramResults::kMostMasks> kMaskRegisters = {
    x86::rsi, x86::rdi, x86::r8, x86::r9, x86::r10, x86::r11};
/// With AVX2, unless all lanes are active: all ones in each active lane of the chunk.
inline constexpr x86::Ymm kActiveLanes = x86::ymm15;
/// An unrolled loop has this instead: the sign bit is set in each inactive lane.
inline constexpr x86::Ymm kInactiveSigns = x86::ymm15;
/// In an unrolled loop: the inverted half of EXEC that kInactiveSigns is made from, in every lane.
inline constexpr x86::Ymm kInactiveBits = x86::ymm13;
/// With AVX-512, unless all lanes are active: a bit for each inactive lane of the chunk.
inline constexpr x86::KReg kInactiveLanes = x86::k1;
/// With AVX-512: takes the result of a compare, for one instruction.
inline constexpr x86::KReg kTested = x86::k2;

struct BodySetting {
  bool all_lanes = false;
  /// Slots of the workspace from here on are used for spills.
  size_t first_free_slot = 0;
  /// Where a guard that fails goes.
  asmjit::Label general_body;
  /// Set in an unrolled loop, to the chunk's first lane. Such a body has no guard, and kFirstLane, kMaskByte
  /// and kChunkOfVgprs are not kept up.
  std::optional<unsigned> first_lane;
};

void emit_body(x86::Assembler& assembler, ConstantPool& constants, const LaneProgram& program,
               const Schedule& actions, const BodySetting& setting);

/// Gives each lane of the current chunk its bit of the 64 at `bits`, as a whole dword. It uses rax.
void expand_mask(x86::Assembler& assembler, const x86::Vec& to, x86::Mem bits);

}  // namespace gcn::emu::jit
