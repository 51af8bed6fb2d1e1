// Emits the host code of one basic block.
#pragma once

#include "emu/jit/frontend/block_context.hpp"
#include "emu/jit/frontend/sample_wave.hpp"

namespace gcn::emu::jit {

/// A block is entered with its Link in rax. Under another MODE than that of `sample` it goes on to the
/// code that `point` has now. False if not even the first instruction can be compiled.
bool emit_block(x86::Assembler& assembler, BlockContext& context, EntryPoint& point, SampleWave sample);

}  // namespace gcn::emu::jit
