#pragma once

#include <cstdint>

#include "emu/debug/dwarf/debug_info.hpp"
#include "emu/debug/session/debuggee.hpp"

namespace gcn::debug {

/// In optimised code, LLVM sometimes says that a variable is in a register that has been overwritten, or
/// not yet written. True where the code shows that `place`, which DWARF gives for `pc`, is such a one.
bool is_stale(const Debuggee& debuggee, const Variable& variable, const Location& place, uint64_t pc);

}  // namespace gcn::debug
