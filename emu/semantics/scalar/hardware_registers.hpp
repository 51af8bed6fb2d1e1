#pragma once

#include <cstdint>

#include "emu/semantics/step.hpp"
#include "isa/codec/immediates.hpp"

namespace gcn::emu {

/// What s_getreg_b32 sees. A register that the chip lacks reads 0.
uint32_t read_hardware_register(const Wave& wave, isa::HardwareRegister id, const StepSettings& settings);

}  // namespace gcn::emu
