#pragma once

#include <deque>

#include "emu/analysis/liveness.hpp"
#include "emu/jit/frontend/fused_load.hpp"
#include "emu/jit/helpers/access_plan.hpp"
#include "emu/jit/jit.hpp"
#include "emu/jit/opt/strided_version.hpp"
#include "emu/jit/x86/workspace.hpp"

namespace gcn::emu::jit {

/// In guest instructions.
inline constexpr uint32_t kLongestBlock = 256;

/// What the blocks of one Jit share.
struct BlockContext {
  const StepSettings& settings;
  GuestCode& code;
  Liveness liveness;
  /// Compiled code points at these.
  std::deque<AccessPlan> plans;
  std::deque<FusedBlock> fused_blocks;
  std::deque<FusedLoad> fused_loads;
  StridedStorage strided;
  Routines routines;
  Links links;
  Feedback feedback;
  /// How many of Workspace::recent_buffers are taken.
  size_t recent_buffers = 0;
  /// How many more nodes may be emitted in unrolled loops. The first blocks to be compiled are the hottest,
  /// and more code would miss the host's cache.
  size_t unrolling_left = 1000;
};

}  // namespace gcn::emu::jit
