#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emu/debug/error.hpp"

namespace gcn::debug::dap {

inline constexpr std::string_view kBase64Digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

inline std::string to_base64(std::span<const std::byte> bytes) {
  std::string text;
  uint32_t bits = 0;
  unsigned count = 0;
  for (const std::byte byte : bytes) {
    bits = bits << 8 | static_cast<uint8_t>(byte);
    for (count += 8; count >= 6; count -= 6) text += kBase64Digits[bits >> (count - 6) & 63];
  }
  if (count != 0) text += kBase64Digits[bits << (6 - count) & 63];
  return text.append(-text.size() % 4, '=');
}

inline std::vector<std::byte> from_base64(std::string_view text) {
  std::vector<std::byte> bytes;
  uint32_t bits = 0;
  unsigned count = 0;
  for (const char letter : text.substr(0, text.find_last_not_of('=') + 1)) {
    const size_t digit = kBase64Digits.find(letter);
    if (digit == std::string_view::npos) throw Error("the data is not base64");
    bits = bits << 6 | digit;
    for (count += 6; count >= 8; count -= 8) bytes.push_back(static_cast<std::byte>(bits >> (count - 8)));
  }
  return bytes;
}

}  // namespace gcn::debug::dap
