#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "emu/debug/expr/value.hpp"

namespace gcn::debug {

/// The values are gdb's letters.
enum class Format : char {
  natural = 0,
  decimal = 'd',
  unsigned_decimal = 'u',
  hex = 'x',
  padded_hex = 'z',
  binary = 't',
  real = 'f',
  character = 'c',
};

std::optional<Format> format_for_letter(char letter);

inline constexpr size_t kMaxNumbersShown = 256;

/// A loaded value on one line. After `most_numbers` of them, "..." stands for the rest.
std::string format_value(const Value& value, Format format = Format::natural,
                         size_t most_numbers = kMaxNumbersShown);

}  // namespace gcn::debug
