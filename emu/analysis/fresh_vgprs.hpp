// Filling every VGPR with garbage is much of the cost of a short wave, and most kernels can never read any.
#pragma once

#include <cstdint>

#include "emu/analysis/instruction_source.hpp"
#include "emu/semantics/step.hpp"

namespace gcn::emu {

/// How many VGPRs, from v0 on, need garbage: no lane of a higher one is read before it is written. The wave
/// starts at `entry` with all lanes active and `given` VGPRs set. When in doubt, the answer is all of them.
uint32_t count_vgprs_read_fresh(const StepSettings& settings, InstructionSource& code, uint64_t entry,
                                uint32_t given);

}  // namespace gcn::emu
