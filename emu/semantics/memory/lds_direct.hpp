// The reads of LDS that vector ALU instructions make. Each shows a record to the listener.
#pragma once

#include <cstdint>

#include "emu/semantics/step.hpp"

namespace gcn::emu {

/// The lds_direct operand: one value for all lanes, with the address and the type from M0.
uint32_t read_lds_direct(Wave& wave, Surroundings& surroundings, const isa::Target& target);

/// For interpolation: the dword at each active lane's byte address, which M0 gave. 0 outside the window.
Lanes read_lds_dwords(Wave& wave, Surroundings& surroundings, const Lanes& addresses);

}  // namespace gcn::emu
