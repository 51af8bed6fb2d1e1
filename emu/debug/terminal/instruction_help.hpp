#pragma once

#include <string_view>

#include "emu/debug/terminal/context.hpp"

namespace gcn::debug {

/// Says what the instruction does, and how it is written. False if `mnemonic` does not look like one.
/// Throws Error if the target lacks it.
bool explain_instruction(Context& context, std::string_view mnemonic);

}  // namespace gcn::debug
