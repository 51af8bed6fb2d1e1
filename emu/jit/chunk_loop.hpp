// Emits the loop that runs a ChunkProgram on the active lanes of a wave.
#pragma once

#include <cstddef>

#include "emu/jit/chunk_program.hpp"
#include "emu/jit/frame.hpp"

namespace gcn::emu::jit {

struct LoopSetting {
  /// Slots of the frame from here on are the loop's to use.
  size_t first_free_slot = 0;
  /// If its loads can fault, the loop then jumps here, with all scalar registers as they were.
  const void* on_fault = nullptr;
  /// It then gets no quicker copy for a full EXEC.
  bool is_rare = false;
  /// How many more nodes may be emitted in unrolled loops. Null for none.
  size_t* unrolling_left = nullptr;
  /// Or a host register with a copy.
  asmjit::Operand exec = scalar_register(isa::kExec, 2);
};

/// The program is used up.
void emit_chunk_loop(x86::Assembler& assembler, ConstantPool& constants, ChunkProgram& program,
                     const ChunkResults& results, const LoopSetting& setting);

}  // namespace gcn::emu::jit
