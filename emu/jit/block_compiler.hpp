// Emits the host code of one basic block.
#pragma once

#include <deque>

#include "emu/jit/frame.hpp"
#include "emu/jit/fused_load.hpp"
#include "emu/jit/jit.hpp"
#include "emu/jit/liveness.hpp"
#include "emu/jit/transfer.hpp"

namespace gcn::emu::jit {

/// What the blocks of one Jit share.
struct BlockContext {
  const StepSettings& settings;
  GuestCode& code;
  Liveness liveness;
  /// Compiled code points at these.
  std::deque<Transfer> transfers;
  std::deque<FusedBlock> fused_blocks;
  std::deque<FusedLoad> fused_loads;
  std::unordered_set<uint64_t> scattered_loads;
  /// How many of the frame's are taken.
  size_t recent_buffers = 0;
  /// Returns to the interpreter, at the EntryPoint in rax unless a fused load has faulted.
  const void* leave = nullptr;
};

/// A block is entered with its EntryPoint in rax. Under another MODE it goes on to the code that `point`
/// has now. False if not even the first instruction can be compiled.
bool emit_block(x86::Assembler& assembler, BlockContext& context, EntryPoint& point, Mode mode);

}  // namespace gcn::emu::jit
