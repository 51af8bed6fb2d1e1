// Lowers the primitives of a recorded operation to AVX2 or AVX-512.
#pragma once

#include <span>
#include <vector>

#include "emu/jit/chunk_program.hpp"
#include "emu/jit/frame.hpp"
#include "emu/jit/recording.hpp"

namespace gcn::emu::jit {

/// Gives the value of every term. A 32-bit value or a bool is in both members of its WideChunk.
/// Under `keep_denormals`, any flushing is done with further instructions.
std::vector<WideChunk> lower_to_chunks(ChunkProgram& program, const Recording& recording,
                                       std::span<const WideChunk> parameters, HostFloatMode host_mode);

}  // namespace gcn::emu::jit
