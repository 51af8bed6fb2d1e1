// Emits the loop that runs a ChunkProgram on the active lanes of a wave.
#pragma once

#include <cstddef>
#include <map>

#include "emu/jit/chunk_program.hpp"
#include "emu/jit/frame.hpp"

namespace gcn::emu::jit {

/// What a program leaves behind, by register number.
struct ChunkResults {
  static constexpr size_t kMostMasks = 6;

  std::map<unsigned, Chunk> vgprs;
  /// Each goes to a pair of scalar registers, with 0 for inactive lanes.
  std::map<unsigned, Chunk> masks;
};

/// Slots of the frame from `first_free_slot` on are used for spills.
void emit_chunk_loop(x86::Assembler& assembler, ConstantPool& constants, ChunkProgram& program,
                     ChunkResults results, size_t first_free_slot);

}  // namespace gcn::emu::jit
