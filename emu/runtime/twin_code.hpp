// Questions about the code of a marked twin.
#pragma once

#include <cstdint>

#include "emu/runtime/module.hpp"

namespace gcn::emu {

/// Whether a kernel does exactly the same in both modules, as one without marks mostly does.
bool has_same_code(const Module& real, const Module& twin, const std::string& kernel_name);

/// A mark is only an s_nop. For one, this gives the guest address of the instruction that it stands before:
/// the next access or barrier of its source line, if there is one nearby. Other addresses stay as they are.
uint64_t instruction_meant_at(const Module& module, uint64_t pc);

}  // namespace gcn::emu
