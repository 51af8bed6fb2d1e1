#include "emu/compile/ir_text.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "isa/support/text.hpp"

namespace gcn::emu::ir {

std::vector<std::string_view> lines_of(std::string_view module) {
  std::vector<std::string_view> lines = split(module, '\n');
  for (std::string_view& line : lines) line = trim(line);
  return lines;
}

std::string_view after(std::string_view text, std::string_view marker) {
  const size_t at = text.find(marker);
  return text.substr(at == std::string_view::npos ? text.size() : at + marker.size());
}

uint64_t number_after(std::string_view text, std::string_view marker) {
  const std::string_view digits = after(text, marker);
  uint64_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

std::string leading_name(std::string_view text) {
  if (!text.starts_with('"')) {
    const auto in_name = [](unsigned char c) { return std::isalnum(c) || c == '_' || c == '.' || c == '$'; };
    return {text.begin(), std::find_if_not(text.begin(), text.end(), in_name)};
  }
  std::string name;
  for (size_t i = 1; i < text.size() && text[i] != '"'; ++i) {
    uint8_t byte = text[i];
    if (byte == '\\' && i + 2 < text.size()) {
      const char* digits = &text[i + 1];
      i += *digits == '\\' ? 1 : std::from_chars(digits, digits + 2, byte, 16).ptr - digits;
    }
    name += static_cast<char>(byte);
  }
  return name;
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
}

}  // namespace gcn::emu::ir
