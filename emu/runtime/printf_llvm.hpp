// The records of LLVM's own lowering of printf, which code objects that were built elsewhere store.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "emu/runtime/printf_text.hpp"
#include "emu/runtime/program.hpp"

namespace gcn::emu {

/// Only the buffer's header is written. It must be smaller than 4 GiB.
void reset_llvm_printf_buffer(std::span<std::byte> buffer);

Printed read_llvm_printf_buffer(std::span<const std::byte> buffer, const Program& program);

}  // namespace gcn::emu
