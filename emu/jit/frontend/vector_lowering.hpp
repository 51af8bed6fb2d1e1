// Lowers the primitives of a recorded operation to AVX2 or AVX-512.
#pragma once

#include <span>
#include <vector>

#include "emu/jit/frontend/recording.hpp"
#include "emu/jit/ir/lane_program.hpp"
#include "emu/jit/x86/workspace.hpp"

namespace gcn::emu::jit {

/// Gives the value of every term. A 32-bit value or a bool is in both members of its WideValue.
/// Under `keep_denormals`, any flushing is done with further instructions.
std::vector<WideValue> lower_to_nodes(LaneProgram& program, const Recording& recording,
                                      std::span<const WideValue> parameters, HostFloatMode host_mode);

}  // namespace gcn::emu::jit
