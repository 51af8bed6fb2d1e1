#pragma once

#include <cstdint>
#include <string_view>

namespace gcn {

// Decimal, or hexadecimal after 0x. Throws InputError for anything else, or a number out of range.
uint64_t parse_unsigned(std::string_view text, uint64_t least = 0, uint64_t most = UINT64_MAX);

constexpr bool is_decimal(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace gcn
