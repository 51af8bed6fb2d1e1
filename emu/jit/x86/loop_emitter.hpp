// Emits the loop of a stage: what is uniform first, and then the body for each chunk.
#pragma once

#include "emu/jit/x86/code_buffer.hpp"
#include "emu/jit/x86/loop_body.hpp"
#include "emu/jit/x86/scalar_registers.hpp"

namespace gcn::emu::jit {

/// Chunks with no lane of the region's outer mask may be left out.
struct IdleChunks {
  std::optional<Value> outer_mask;
  /// An earlier loop has done so, and left nothing in them that a later one may copy to a VGPR.
  bool were_skipped = false;
};

/// A short body is unrolled while `unrolling_left`, in host instructions, lasts.
void emit_loop(CodeBuffer& code, ScalarRegisters& scalars, LoopBody& body, IdleChunks& idle,
               size_t& unrolling_left);

}  // namespace gcn::emu::jit
