// Emits the loop that runs a ChunkProgram on the active lanes of a wave.
#pragma once

#include <cstddef>

#include "emu/jit/chunk_program.hpp"
#include "emu/jit/frame.hpp"

namespace gcn::emu::jit {

/// Slots of the frame from `first_free_slot` on are the loop's to use. The program is used up.
/// If its loads can fault, it then jumps to `on_fault`, with all scalar registers as they were.
void emit_chunk_loop(x86::Assembler& assembler, ConstantPool& constants, ChunkProgram& program,
                     const ChunkResults& results, size_t first_free_slot, const void* on_fault);

}  // namespace gcn::emu::jit
