#include "asm/listing/hex_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "isa/support/bytes.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"

namespace gcn::listing {

std::vector<uint8_t> parse_hex_text(std::string_view text) {
  constexpr std::string_view kSeparators = " \t\r\n,[]{}";
  constexpr size_t kMostShown = 40;
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<uint8_t> code;
  for (size_t at = 0; (at = text.find_first_not_of(kSeparators, at)) != text.npos;) {
    const std::string_view word = text.substr(at, text.find_first_of(kSeparators, at) - at);
    const bool is_comment = word.starts_with(';') || word.starts_with('#') || word.starts_with("//");
    at = is_comment ? text.find_first_of("\r\n", at) : at + word.size();
    if (is_comment || word.ends_with(':')) continue;
    const std::string_view digits = word.substr(word.starts_with("0x") || word.starts_with("0X") ? 2 : 0);
    uint32_t value = 0;
    const char* end = digits.data() + digits.size();
    if ((digits.size() != 2 && digits.size() != 8) ||
        std::from_chars(digits.data(), end, value, 16).ptr != end) {
      throw InputError(fmt::format("line {}: '{}' is neither a word of 8 hexadecimal digits nor a byte of 2",
                                   1 + std::ranges::count(text.substr(0, at), '\n'),
                                   word.substr(0, kMostShown)));
    }
    digits.size() == 2 ? code.push_back(value) : append_bytes(code, value);
  }
  if (code.empty()) throw InputError("it holds no hexadecimal words");
  return code;
}

}  // namespace gcn::listing
