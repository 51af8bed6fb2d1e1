#include "isa/support/number.hpp"

#include <fmt/format.h>

#include <charconv>

#include "isa/support/error.hpp"
#include "isa/support/text.hpp"

namespace gcn {

uint64_t parse_unsigned(std::string_view text, uint64_t least, uint64_t most) {
  std::string_view digits = trim(text);
  const bool is_hex = equals_ignoring_case(digits.substr(0, 2), "0x");
  if (is_hex) digits.remove_prefix(2);
  uint64_t value = 0;
  const char* const last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, value, is_hex ? 16 : 10);
  if (end != last || error == std::errc::invalid_argument) {
    throw InputError(fmt::format("'{}' is not a whole number of 0 or more", text));
  }
  if (error != std::errc{} || value < least || value > most) {
    throw InputError(fmt::format("{} is out of range: it must be from {} to {}", text, least, most));
  }
  return value;
}

}  // namespace gcn
