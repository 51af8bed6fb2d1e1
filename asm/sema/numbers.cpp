#include "asm/sema/numbers.hpp"

#include <bit>
#include <cmath>
#include <utility>

#include "isa/codec/constants.hpp"
#include "isa/codec/synopsis.hpp"
#include "isa/support/half.hpp"

namespace gcn::as {
namespace {

using isa::Type;

// Rounds to nearest. Nothing if the value overflows, or loses bits as a denormal.
std::optional<uint64_t> narrow_float(double value, bool to_f16) {
  const uint32_t bits = to_f16 ? to_half(value) : std::bit_cast<uint32_t>(static_cast<float>(value));
  const double rounded = to_f16 ? from_half(bits) : std::bit_cast<float>(bits);
  const bool is_normal = std::isfinite(rounded) && std::fabs(rounded) >= (to_f16 ? 0x1p-14 : 0x1p-126);
  return is_normal || rounded == value ? std::optional(bits) : std::nullopt;
}

constexpr bool fits_in(int64_t value, unsigned bits) {
  return value >> bits == 0 || value >> (bits - 1) == -1;
}

constexpr bool is_half(Type type) { return type == Type::f16 || type == Type::pk_f16; }

// Rounds to nearest even, but for 1/(2 pi): that inline constant is cut short.
uint64_t bf16_bits(uint32_t f32) {
  constexpr uint32_t kInverseTwoPi = 0x3e22f983;
  return (f32 == kInverseTwoPi ? f32 : f32 + 0x7fff + (f32 >> 16 & 1)) >> 16;
}

std::optional<uint64_t> bits_of_real(Attempt& attempt, const Operand& written, Type type) {
  if (isa::is_64_bit(type)) return std::bit_cast<uint64_t>(written.real);
  const bool is_short_integer = type == Type::i16 || type == Type::u16;
  const bool has_f16_range = is_half(type) || is_short_integer;
  if (!narrow_float(written.real, has_f16_range)) {
    return attempt.refuse(written.text, "{} is too {} for {}", written.real,
                          std::fabs(written.real) > 1 ? "large" : "small", has_f16_range ? "f16" : "f32");
  }
  const std::optional<uint64_t> bits = narrow_float(written.real, is_half(type));
  if (type == Type::bf16 || type == Type::pk_bf16) return bf16_bits(*bits);
  if (is_short_integer) {
    attempt.warn(written.text, "this 16-bit integer operand gets the low half of the f32 pattern {:#x}",
                 *bits);
  }
  return bits;
}

std::optional<uint64_t> bits_of_integer(Attempt& attempt, const Operand& written, Type type) {
  if (isa::is_64_bit(type)) return written.value;
  const unsigned width = isa::is_16_bit(type) ? 16 : 32;
  if (!fits_in(written.value, width)) {
    return attempt.refuse(written.text, "{} does not fit in this {}-bit operand", written.value, width);
  }
  // The inline constants of 16-bit integer operands are whole dwords.
  const bool whole_dword = width == 32 || (!isa::is_float(type) && isa::is_inline_integer(written.value));
  return written.value & (whole_dword ? 0xffffffff : 0xffff);
}

uint64_t apply_sign_modifiers(uint64_t bits, isa::Operand& operand) {
  const unsigned width =
      isa::is_16_bit(operand.type) || isa::is_packed(operand.type) ? 16 : 32 * operand.dwords;
  const uint64_t sign = uint64_t{1} << (width - 1);
  if (std::exchange(operand.abs, false)) bits &= ~sign;
  if (std::exchange(operand.neg, false)) bits ^= sign;
  return bits;
}

// Whether neg and abs go into the number itself: in a short encoding, where the long one has bits for them.
bool folds_modifiers(const Attempt& attempt, const Operand& written, isa::Accepts accepts, Type type) {
  const isa::Traits traits = attempt.operation.traits;
  if (!accepts.literal || attempt.operation.unit != isa::Unit::vector_alu || traits.e32_only) return false;
  if (type == Type::f64) return written.kind == Operand::Kind::real;
  return isa::is_float(type) || traits.source_modifiers;
}

// A literal has 32 bits, which the hardware widens by the operand's type.
std::optional<uint32_t> wide_literal(Attempt& attempt, const Operand& written, Type type, uint64_t bits) {
  if (written.kind == Operand::Kind::real) {
    if (type != Type::f64) {
      return attempt.refuse(written.text,
                            "a 64-bit integer operand takes no floating-point number but the inline "
                            "constants 0.0, ±0.5, ±1.0, ±2.0 and ±4.0");
    }
    if (static_cast<uint32_t>(bits) != 0) {
      attempt.warn(written.text, "a literal holds only the high half of an f64, so this becomes {}",
                   std::bit_cast<double>(bits >> 32 << 32));
    }
    return bits >> 32;
  }
  if (!fits_in(written.value, 32)) {
    return attempt.refuse(written.text,
                          "a literal has 32 bits, and {:#x} needs more; move its halves into a "
                          "register pair, and use that",
                          bits);
  }
  const isa::Operand literal = {.kind = isa::OperandKind::literal, .type = type, .literal = uint32_t(bits)};
  if (type != Type::f64 && isa::constant_value(literal) != bits) {
    attempt.warn(written.text,
                 "the 32-bit literal is {}-extended, so this operand is {:#018x}, not {}; set the "
                 "two halves of a register pair instead",
                 type == Type::i64 ? "sign" : "zero", isa::constant_value(literal), written.value);
  }
  return literal.literal;
}

void warn_of_integer_as_float(Attempt& attempt, const Operand& written, Type type) {
  if (written.kind != Operand::Kind::integer || written.value == 0 ||
      !isa::is_inline_integer(written.value) || !isa::is_float(type) ||
      attempt.operation.type(isa::Slot::dst) == Type::b32) {
    return;
  }
  attempt.warn(written.text, "the integer {0} is not converted: as {1} it is {2}; write {0}.0 for the number",
               written.value, isa::name_of(type), written.value > 0 ? "a tiny denormal" : "a NaN");
}

}  // namespace

bool bind_number(Attempt& attempt, const Operand& written, isa::Accepts accepts, bool forces_literal,
                 isa::Operand& operand) {
  const Type type = operand.type;
  std::optional<uint64_t> bits = written.kind == Operand::Kind::real
                                     ? bits_of_real(attempt, written, type)
                                     : bits_of_integer(attempt, written, type);
  if (!bits) return false;
  if ((operand.neg || operand.abs) && folds_modifiers(attempt, written, accepts, type)) {
    bits = apply_sign_modifiers(*bits, operand);
  }
  warn_of_integer_as_float(attempt, written, type);

  std::optional<unsigned> code = isa::inline_constant_code(attempt.target, type, *bits);
  if ((!code || forces_literal) && isa::is_64_bit(type)) {
    bits = wide_literal(attempt, written, type, *bits);
    if (!bits) return false;
    if (type == Type::f64 && (written.kind == Operand::Kind::real || (!operand.neg && !operand.abs)))
      code = isa::inline_constant_code(attempt.target, type, *bits << 32);
  }
  if (code && accepts.inline_constant && !forces_literal) {
    operand.kind = isa::OperandKind::inline_constant;
    operand.index = *code;
  } else {
    operand.kind = isa::OperandKind::literal;
    // As in llvm-mc, a negative 16-bit integer keeps its upper half, which nothing reads. So does the
    // constant of v_madak_f16.
    const bool keeps_sign = isa::is_16_bit(type) && (!isa::is_float(type) || !accepts.inline_constant) &&
                            written.kind == Operand::Kind::integer;
    operand.literal = keeps_sign ? written.value : *bits;
  }
  return true;
}

}  // namespace gcn::as
