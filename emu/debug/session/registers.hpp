#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emu/debug/expr/value.hpp"
#include "emu/debug/session/debuggee.hpp"

namespace gcn::debug {

/// Such as "v2", "s[0:1]", "EXEC" or "pc". Nothing for any other name.
std::optional<Value> find_register(std::string_view name, TypeTable& types);

/// Those of `.reg`, at the wave's next instruction.
isa::NamesInForce register_names_of(const Debuggee& debuggee, const emu::Wave& wave);

/// pc, exec, vcc and the rest that every wave has.
std::vector<std::string> special_register_names(const Debuggee& debuggee);
/// Those that the launch allocated.
std::vector<std::string> sgpr_names(const Debuggee& debuggee);
/// The VGPRs, and then the AGPRs.
std::vector<std::string> vgpr_names(const Debuggee& debuggee);

}  // namespace gcn::debug
