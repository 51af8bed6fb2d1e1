// Where LLVM put each `__local` variable. DWARF cannot tell: it gives all of them the address 0.
#pragma once

#include <string_view>
#include <vector>

#include "emu/compile/facts.hpp"

namespace gcn::emu {

bool declares_local_variables(std::string_view ir);

/// Takes a module before and after the pass amdgpu-lower-module-lds, which moves each kernel's variables
/// into one structure. A variable whose field is in doubt is left out.
std::vector<KernelLocals> find_local_variables(std::string_view ir_before, std::string_view ir_after);

}  // namespace gcn::emu
