// Filling every VGPR with garbage is much of the cost of a short wave, and most kernels can never read any.
#pragma once

#include <cstdint>

#include "emu/jit/jit.hpp"

namespace gcn::emu::jit {

/// For a wave of 64 active lanes that starts at `entry` with `given` VGPRs set: from the register returned
/// on, no lane is read before it is written. All are counted in when in doubt.
uint32_t count_vgprs_read_fresh(const StepSettings& settings, GuestCode& code, uint64_t entry,
                                uint32_t given);

}  // namespace gcn::emu::jit
