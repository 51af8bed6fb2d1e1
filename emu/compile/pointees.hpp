#pragma once

#include <string_view>

#include "emu/compile/facts.hpp"

namespace gcn::emu {

/// Adds what the kernels' arguments point to, where that is a structure or a typedef of numbers.
void find_pointees(std::string_view ir, ProgramFacts& facts);

}  // namespace gcn::emu
