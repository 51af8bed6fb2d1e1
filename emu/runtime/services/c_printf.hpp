// A call of printf in a HIP kernel, which follows C rather than OpenCL C.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "emu/runtime/printf_text.hpp"

namespace gcn::emu {

/// As a kernel stores them: a number takes 8 bytes, and a string with its terminator a multiple of 8.
class PrintfWords {
 public:
  explicit PrintfWords(std::span<const std::byte> bytes) : rest_(bytes) {}

  /// Each gives nothing at the end.
  std::optional<uint64_t> take_number();
  std::optional<std::string_view> take_string();

 private:
  std::span<const std::byte> rest_;
};

/// A conversion that is not valid, or has no argument, is printed as it stands.
std::string format_as_c(std::string_view format, PrintfWords arguments);

/// Whether these entries of `amdhsa.printf` are those of clang's -mprintf-kind=buffered.
bool are_hashed_formats(std::span<const std::string> entries);
Printed read_hashed_printf_records(std::span<const std::byte> records, std::span<const std::string> entries);

}  // namespace gcn::emu
