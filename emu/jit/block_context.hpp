#pragma once

#include <deque>

#include "emu/jit/frame.hpp"
#include "emu/jit/fused_load.hpp"
#include "emu/jit/jit.hpp"
#include "emu/jit/liveness.hpp"
#include "emu/jit/row_version.hpp"
#include "emu/jit/transfer.hpp"

namespace gcn::emu::jit {

/// In guest instructions.
inline constexpr uint32_t kLongestBlock = 256;

/// What the blocks of one Jit share.
struct BlockContext {
  const StepSettings& settings;
  GuestCode& code;
  Liveness liveness;
  /// Compiled code points at these.
  std::deque<Transfer> transfers;
  std::deque<FusedBlock> fused_blocks;
  std::deque<FusedLoad> fused_loads;
  RowStorage rows;
  Routines routines;
  Links links;
  Lessons lessons;
  /// How many of the frame's are taken.
  size_t recent_buffers = 0;
  /// In nodes. The first blocks to be compiled are the hottest, and more code would miss the host's cache.
  size_t unrolling_left = 1000;
};

}  // namespace gcn::emu::jit
