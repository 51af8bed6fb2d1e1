// Emits the AVX2 or AVX-512 instructions that work on one chunk.
#pragma once

#include "emu/jit/chunk_registers.hpp"

namespace gcn::emu::jit {

// What the loop sets up for its body, besides kChunkOfVgprs.
inline constexpr x86::Gpq kFirstLane = x86::rcx;
/// The first lane over eight.
inline constexpr x86::Gpq kMaskByte = x86::rdx;
inline constexpr std::array<x86::Gpq, ChunkResults::kMostMasks> kMaskRegisters = {
    x86::rsi, x86::rdi, x86::r8, x86::r9, x86::r10, x86::r11};
/// Where some lanes may be inactive: the first with AVX2, the second with AVX-512.
inline constexpr x86::Ymm kActiveLanes = x86::ymm15;
/// Its place in an unrolled loop: the sign bits are set for the other lanes. They come from 32 inverted bits
/// of EXEC.
inline constexpr x86::Ymm kInactiveSigns = x86::ymm15;
inline constexpr x86::Ymm kInactiveBits = x86::ymm13;
inline constexpr x86::KReg kInactiveLanes = x86::k1;
inline constexpr x86::KReg kTested = x86::k2;

struct BodySetting {
  bool all_lanes = false;
  /// Slots of the frame from here on are used for spills.
  size_t first_free_slot = 0;
  /// Where a guard that fails goes.
  asmjit::Label general_body;
  /// In an unrolled loop. It has no guard, and keeps up none of the registers above but those for masks.
  std::optional<unsigned> first_lane;
};

void emit_chunk_body(x86::Assembler& assembler, ConstantPool& constants, const ChunkProgram& program,
                     const ChunkSchedule& actions, const BodySetting& setting);

/// Gives each lane of the current chunk its bit of the 64 at `bits`, as a whole dword. It uses rax.
void expand_mask(x86::Assembler& assembler, const x86::Vec& to, x86::Mem bits);

}  // namespace gcn::emu::jit
