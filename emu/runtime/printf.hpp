// The host's half of a kernel's printf: the kernel stores its arguments, and the host formats them.
#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace gcn::emu {

inline constexpr size_t kPrintfBufferBytes = size_t{4} << 20;

/// Readies the memory behind `hidden_printf_buffer`, before each launch. Only its header is written.
void reset_printf_buffer(std::span<std::byte> buffer);

/// What the launch printed. `formats` are the code object's, from `amdhsa.printf`.
/// LLVM 19 drops the terminator of a string whose length is a multiple of 4, and stores the later arguments
/// 4 bytes early. Only by the program's `literals` can such a string be told from a longer one.
std::string format_printf_buffer(std::span<const std::byte> buffer, std::span<const std::string> formats,
                                 std::span<const std::string> literals);

}  // namespace gcn::emu
