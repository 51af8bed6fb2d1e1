#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "emu/debug/expr/value.hpp"

namespace gcn::debug {

struct Token {
  enum class Kind : uint8_t { end, name, number, punctuation };

  Kind kind = Kind::end;
  std::string_view text;
  Value number;
};

/// The last token is `end`. Throws Error for a stray character or a malformed number.
std::vector<Token> tokenise(std::string_view text);

}  // namespace gcn::debug
