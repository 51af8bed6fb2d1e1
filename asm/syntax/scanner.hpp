#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "asm/syntax/expression.hpp"
#include "asm/syntax/statement.hpp"

// The scanners take a cursor into a line that ends in '\n', and never move it past the statement.
namespace gcn::as {

// How a statement begins.
struct Head {
  enum class Kind : uint8_t { end, label, local_label, assignment, word, other };

  Kind kind;
  std::string_view name;

  bool is_label() const { return kind == Kind::label || kind == Kind::local_label; }
};

Head scan_head(const char*& position);

struct Token {
  int kind;  // A character, or one of grammar.y's tokens.
  const char* begin;
  union {
    int64_t integer;
    double real;
    Register reg;
    Variant variant;
  };
};

// The token ends at the new position.
Token scan_token(const char*& position);

// An operand with no arithmetic in it, as nearly all of a compiler's are.
struct PlainOperand {
  enum class Kind : uint8_t {
    none,     // Something else is at the position.
    reg,      // `v1`, `s[2:3]`
    integer,  // `-1`, `0x40`
    word,     // `glc`, `vcc`, `.LBB0_1`
    named,    // `offset:16`
    counter,  // `vmcnt(0)`
  };

  Kind kind = Kind::none;
  bool has_comma = false;  // After it.
  Register reg;
  std::string_view text;
  std::string_view number;  // The part of the text that `value` is from.
  int64_t value = 0;
};

// Moves past the operand and its comma.
PlainOperand scan_plain_operand(const char*& position);

inline const char* skip_blanks(const char* position) {
  while (*position == ' ' || *position == '\t') ++position;
  return position;
}

inline bool has_capitals(std::string_view text) {
  return std::any_of(text.begin(), text.end(), [](char c) { return c >= 'A' && c <= 'Z'; });
}

// An integer token of up to 128 bits.
__uint128_t wide_integer(std::string_view text);
// The bytes that a string or a character stands for, given the text between its quotes.
std::string unescape(std::string_view text);

}  // namespace gcn::as
