// Emits the loop that runs a LaneProgram on the active lanes of a wave.
#pragma once

#include <cstddef>

#include "emu/jit/ir/lane_program.hpp"
#include "emu/jit/x86/constant_pool.hpp"

namespace gcn::emu::jit {

struct LoopSetting {
  /// Slots of the workspace from here on are the loop's to use.
  size_t first_free_slot = 0;
  /// If its loads can fault, the loop then jumps here, with all scalar registers as they were.
  const void* on_fault = nullptr;
  /// A loop on a rare path gets no second, quicker copy for a full EXEC.
  bool is_rare = false;
  /// How many more nodes may be emitted in unrolled loops. Null for none.
  size_t* unrolling_left = nullptr;
  /// Where to read EXEC: the wave, or a host register that has a copy.
  asmjit::Operand exec = scalar_register(isa::kExec, 2);
};

/// This changes the program, which is of no use afterwards.
void emit_loop(x86::Assembler& assembler, ConstantPool& constants, LaneProgram& program,
               const ProgramResults& results, const LoopSetting& setting);

}  // namespace gcn::emu::jit
