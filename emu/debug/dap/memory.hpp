// The requests that go by address: memory and disassembly.
#pragma once

#include <optional>
#include <string>

#include "emu/debug/dap/places.hpp"

namespace gcn::debug::dap {

/// "0x..." for global memory and code, and else "SPACE:THREAD:LANE:0x...". Registers have none.
std::optional<std::string> memory_reference(const Places& places, const Location& location,
                                            const Focus& focus);

Json read_memory(const Session& session, const Places& places, const Json& arguments);
Json write_memory(Session& session, const Places& places, const Json& arguments);
Json disassembly(const Debuggee& debuggee, Places& places, const Json& arguments);

}  // namespace gcn::debug::dap
