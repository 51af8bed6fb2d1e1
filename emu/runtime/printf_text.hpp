// The text of a call of printf, as OpenCL C defines it. The host's locale has no effect.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace gcn::emu {

/// What a launch has printed.
struct Printed {
  std::string text;
  /// For stderr, which only HIP kernels can write to.
  std::string errors;
  /// Some calls found no room in the buffer.
  bool overflowed = false;
};

/// Gives the bytes of the next argument, which for the letter 's' are the text. Nothing if there is none.
using NextPrintfArgument = std::function<std::optional<std::span<const std::byte>>(char letter)>;

/// A conversion that is not valid, or has no argument, is printed as it stands.
void append_formatted(std::string& output, std::string_view format, const NextPrintfArgument& next_argument);

}  // namespace gcn::emu
