// Random kernels with branches, loops, barriers and calls, whose addresses follow from the work-item ids, the
// workgroup, the loop counters and the launch's arguments.
#pragma once

#include <string>

#include "tests/emu/jit/straight_code.hpp"

namespace gcn::test {

/// s[0:1] points at a buffer of twice this size, s2 and s3 are arguments, s4 is the workgroup's id in X, and
/// s5 the wave's offset in scratch. Each work-item ends by adding its data to the second half of the buffer.
inline constexpr uint32_t kKernelBufferBytes = 16384;
inline constexpr uint32_t kKernelLdsBytes = 2048;
inline constexpr uint32_t kKernelPrivateBytes = 64;

/// A short one has no loop or barrier, and mostly uses only the buffer, so that its waves may be swept.
std::string draw_kernel(const isa::Target& target, Random& random, bool is_short);

}  // namespace gcn::test
