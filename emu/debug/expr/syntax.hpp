// The debugger's expressions: C's, with gdb's `@`, and register ranges such as s[0:1].
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "emu/debug/expr/value.hpp"

namespace gcn::debug {

// clang-format off
enum class Operator : uint8_t {
  negate, plus, logical_not, complement, dereference, address_of, size_of,
  multiply, divide, remainder, add, subtract, repeat, shift_left, shift_right,
  less, less_equal, greater, greater_equal, equal, not_equal,
  bit_and, bit_xor, bit_or, logical_and, logical_or,
};
// clang-format on

struct Expression {
  enum class Kind : uint8_t { literal, name, unary, binary, conditional, index, member, call, cast };

  Kind kind = Kind::literal;
  Operator op = Operator::plus;
  /// Of a name, a member, a function or the type of a cast.
  std::string name;
  Value literal;
  /// A cast to a pointer: how many stars it has, and the address space if it names one.
  unsigned stars = 0;
  std::optional<Space> space;
  std::vector<Expression> operands;
  unsigned height = 1;
};

inline constexpr unsigned kMaxExpressionDepth = 200;

/// Throws Error, naming the place, for bad syntax or more than kMaxExpressionDepth levels.
Expression parse_expression(std::string_view text);

}  // namespace gcn::debug
