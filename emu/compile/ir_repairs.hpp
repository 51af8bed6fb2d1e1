// Changes to unoptimised text IR that make up for faults of LLVM 19 and of the device library.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gcn::emu {

std::string repair_ir(std::string_view ir);

/// The module's string literals. printf needs them: see format_printf_buffer.
std::vector<std::string> find_string_literals(std::string_view ir);

}  // namespace gcn::emu
