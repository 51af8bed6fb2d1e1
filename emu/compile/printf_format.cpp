#include "emu/compile/printf_format.hpp"

#include <algorithm>
#include <charconv>

namespace gcn::emu {
namespace {

/// Removes and gives the longest start of `text`, up to `most` characters, that is made of `allowed`.
std::string_view take_run(std::string_view& text, std::string_view allowed, size_t most) {
  const std::string_view run = text.substr(0, std::min(text.find_first_not_of(allowed), most));
  text.remove_prefix(run.size());
  return run;
}

uint32_t take_decimal(std::string_view& text) {
  constexpr size_t kMostDigits = 6;
  const std::string_view digits = take_run(text, "0123456789", kMostDigits);
  uint32_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

/// `text` follows a percent sign. It is left alone unless it starts with a valid conversion.
std::optional<PrintfConversion> take_conversion(std::string_view& text) {
  std::string_view rest = text;
  PrintfConversion conversion;
  take_run(rest, "-+ #0", rest.size());
  take_decimal(rest);
  if (!take_run(rest, ".", 1).empty()) conversion.precision = take_decimal(rest);
  conversion.layout = "%" + std::string(text.substr(0, text.size() - rest.size()));
  if (!take_run(rest, "v", 1).empty()) conversion.components = take_decimal(rest);
  conversion.length = take_run(rest, "hlz", 2);
  const std::string_view letter = take_run(rest, "diouxXfFeEgGaAcsp", 1);
  if (letter.empty() || conversion.components == 0) return std::nullopt;
  conversion.letter = letter.front();
  text = rest;
  return conversion;
}

}  // namespace

std::optional<PrintfConversion> take_printf_conversion(std::string_view& format, std::string& text) {
  while (!format.empty()) {
    const char c = format.front();
    format.remove_prefix(1);
    if (c == '%' && take_run(format, "%", 1).empty()) {
      if (auto conversion = take_conversion(format)) return conversion;
    }
    text += c;
  }
  return std::nullopt;
}

}  // namespace gcn::emu
