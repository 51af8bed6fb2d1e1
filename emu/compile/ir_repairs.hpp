// Changes to unoptimised text IR that make up for faults of LLVM 19 and of the device library.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emu/compile/compiler.hpp"

namespace gcn::emu {

std::string repair_ir(std::string_view ir);
/// For IR whose printf calls are lowered, and that will not be optimised.
std::string repair_lowered_printf(std::string_view ir, unsigned object_version);

/// On gfx7 and gfx8, a function other than a kernel reads the apertures of code object v5 from address 0xc0.
/// This turns a module that may need them to v4, and tells whether it has.
bool avoid_aperture_arguments(std::string& ir, bool will_be_optimised);
/// What the module needs of OpenCL 2.0 that a kernel launch does not give.
std::optional<std::string> missing_device_service(std::string_view ir);

/// clang has no option for either.
void lift_group_limits(std::string& ir, GroupFreedom groups);

/// The module's string literals. printf needs them: see format_printf_buffer.
std::vector<std::string> find_string_literals(std::string_view ir);

}  // namespace gcn::emu
