#include "isa/codec/constants.hpp"

#include <array>

namespace gcn::isa {
namespace {

constexpr unsigned kZeroCode = 128;
constexpr unsigned kSixtyFourCode = 192;
constexpr unsigned kMinusSixteenCode = 208;
constexpr unsigned kFirstFloatCode = 240;

struct InlineFloat {
  std::string_view text;
  uint16_t f16;
  uint32_t f32;
  uint64_t f64;

  constexpr uint64_t bits(Type type) const {
    if (type == Type::f16 || type == Type::pk_f16) return f16;
    if (type == Type::bf16 || type == Type::pk_bf16) return f32 >> 16;
    return is_64_bit(type) ? f64 : f32;
  }
};

constexpr std::array<InlineFloat, 9> kInlineFloats = {{
    {"0.5", 0x3800, 0x3f000000, 0x3fe0000000000000},
    {"-0.5", 0xb800, 0xbf000000, 0xbfe0000000000000},
    {"1.0", 0x3c00, 0x3f800000, 0x3ff0000000000000},
    {"-1.0", 0xbc00, 0xbf800000, 0xbff0000000000000},
    {"2.0", 0x4000, 0x40000000, 0x4000000000000000},
    {"-2.0", 0xc000, 0xc0000000, 0xc000000000000000},
    {"4.0", 0x4400, 0x40800000, 0x4010000000000000},
    {"-4.0", 0xc400, 0xc0800000, 0xc010000000000000},
    {"0.15915494", 0x3118, 0x3e22f983, 0x3fc45f306dc9c882},
}};

unsigned last_float_code(const Target& target) {
  return target.generation >= Generation::gfx8 ? kInverseTwoPiCode : kInverseTwoPiCode - 1;
}

int64_t as_signed(Type type, uint64_t bits) {
  if (type == Type::f16 || type == Type::bf16) return static_cast<int16_t>(bits);
  return is_64_bit(type) ? static_cast<int64_t>(bits) : static_cast<int32_t>(bits);
}

}  // namespace

bool is_inline_constant_code(const Target& target, unsigned code) {
  return inline_integer(code) || (code >= kFirstFloatCode && code <= last_float_code(target));
}

std::optional<unsigned> inline_constant_code(const Target& target, Type type, uint64_t bits) {
  if (const int64_t value = as_signed(type, bits); is_inline_integer(value)) {
    return value >= 0 ? kZeroCode + value : kSixtyFourCode - value;
  }
  for (unsigned code = kFirstFloatCode; code <= last_float_code(target); ++code) {
    if (kInlineFloats[code - kFirstFloatCode].bits(type) == bits) return code;
  }
  return std::nullopt;
}

std::optional<int> inline_integer(unsigned code) {
  if (code < kZeroCode || code > kMinusSixteenCode) return std::nullopt;
  return static_cast<int>(code <= kSixtyFourCode ? code - kZeroCode : kSixtyFourCode - code);
}

std::string_view inline_float_text(unsigned code, Type type) {
  if (code == kInverseTwoPiCode && is_64_bit(type)) return "0.15915494309189532";
  return kInlineFloats[code - kFirstFloatCode].text;
}

uint64_t constant_value(const Operand& operand) {
  if (operand.kind == OperandKind::literal) {
    if (operand.type == Type::f64) return uint64_t{operand.literal} << 32;
    if (operand.type == Type::i64) return int64_t{static_cast<int32_t>(operand.literal)};
    return operand.literal;
  }
  const std::optional<int> integer = inline_integer(operand.index);
  if (!integer) return kInlineFloats[operand.index - kFirstFloatCode].bits(operand.type);
  return is_64_bit(operand.type) ? static_cast<uint64_t>(*integer) : static_cast<uint32_t>(*integer);
}

}  // namespace gcn::isa
