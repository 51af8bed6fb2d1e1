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
std::string format_printf_buffer(std::span<const std::byte> buffer, std::span<const std::string> formats);

}  // namespace gcn::emu
