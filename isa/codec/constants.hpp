// Inline constants: the values that an operand code supplies without a literal.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "isa/codec/instruction.hpp"
#include "isa/codec/target.hpp"

namespace gcn::isa {

inline constexpr unsigned kInverseTwoPiCode = 248;

inline constexpr unsigned kLiteralCode = 255;

constexpr bool is_inline_integer(int64_t value) { return value >= -16 && value <= 64; }
// A negative 16-bit integer whose literal has the sign in its upper half too.
constexpr bool is_extended_short(const Operand& literal) {
  return (literal.type == Type::i16 || literal.type == Type::u16) && literal.literal >= 0xffff8000;
}
bool is_inline_constant_code(const Target& target, unsigned code);

// The code that gives an operand of `type` these bits. Bits above the type's width must be zero.
std::optional<unsigned> inline_constant_code(const Target& target, Type type, uint64_t bits);

// The value of an inline constant that is an integer.
std::optional<int> inline_integer(unsigned code);
// The text of one that is not: "0.5".
std::string_view inline_float_text(unsigned code, Type type);

}  // namespace gcn::isa
