// Float arithmetic under every rounding and denormal mode, against the host's.
#include <fmt/format.h>

#include <catch2/catch.hpp>
#include <cfenv>
#include <cmath>

#include "tests/emu/semantics/proof/ieee.hpp"

namespace gcn::test {
namespace {

/// The result before it is rounded to the destination's format. Where that is f16 or f32, f64 has over twice
/// the precision, so that rounding a sum or a product twice does no harm.
using HostOperation = long double (*)(double a, double b, double c);

struct RoundedOperation {
  std::string instruction;
  IeeeFormat source;
  IeeeFormat result;
  HostOperation host;
  /// Or else the first source is an integer of the source format's size.
  bool takes_float = true;
  bool always_flushes = false;
};

long double host_add(double a, double b, double /*c*/) { return a + b; }
long double host_subtract(double a, double b, double /*c*/) { return a - b; }
long double host_multiply(double a, double b, double /*c*/) { return a * b; }
long double host_fma(double a, double b, double c) { return std::fma(a, b, c); }
long double host_fmaf(double a, double b, double c) {
  return std::fma(static_cast<float>(a), static_cast<float>(b), static_cast<float>(c));
}
/// Exact for halves.
long double host_fmal(double a, double b, double c) { return std::fmal(a, b, c); }
template <const IeeeFormat& Format>
long double host_mad(double a, double b, double c) {
  const bool is_tiny = std::fabs(a * b) < Format.value(Format.smallest_normal());
  return (is_tiny ? std::copysign(0, a * b) : Format.value(Format.bits(a * b))) + c;
}
template <int Exponent>
long double host_ldexp(double a, double /*b*/, double /*c*/) {
  return std::ldexp(static_cast<long double>(a), Exponent);
}
template <class Integer>
long double host_integer(double a, double /*b*/, double /*c*/) {
  return static_cast<Integer>(static_cast<int64_t>(a));
}
long double host_floor(double a, double /*b*/, double /*c*/) { return std::floor(a); }
long double host_ceil(double a, double /*b*/, double /*c*/) { return std::ceil(a); }
long double host_round_even(double a, double /*b*/, double /*c*/) { return ::roundeven(a); }

const std::vector<RoundedOperation> kRoundedOperations{
    {"v_add_f32 v8, v2, v4", kF32, kF32, host_add},
    {"v_subrev_f32 v8, v4, v2", kF32, kF32, host_subtract},
    {"v_mul_f32 v8, v2, v4", kF32, kF32, host_multiply},
    {"v_fma_f32 v8, v2, v4, v6", kF32, kF32, host_fmaf},
    {"v_mad_f32 v8, v2, v4, v6", kF32, kF32, host_mad<kF32>, true, true},
    {"v_ldexp_f32 v8, v2, -16", kF32, kF32, host_ldexp<-16>},
    {"v_ldexp_f32 v8, v2, 64", kF32, kF32, host_ldexp<64>},
    {"v_floor_f32 v8, v2", kF32, kF32, host_floor},
    {"v_rndne_f32 v8, v2", kF32, kF32, host_round_even},
    {"v_cvt_f32_u32 v8, v2", kF32, kF32, host_ldexp<0>, false},
    {"v_cvt_f32_i32 v8, v2", kF32, kF32, host_integer<int32_t>, false},
    {"v_cvt_f32_ubyte0 v8, v2", kF32, kF32, host_integer<uint8_t>, false},
    {"v_cvt_f64_u32 v[8:9], v2", kF32, kF64, host_ldexp<0>, false},
    {"v_cvt_f32_f64 v8, v[2:3]", kF64, kF32, host_ldexp<0>},
    {"v_cvt_f64_f32 v[8:9], v2", kF32, kF64, host_ldexp<0>},
    {"v_add_f64 v[8:9], v[2:3], v[4:5]", kF64, kF64, host_add},
    {"v_mul_f64 v[8:9], v[2:3], v[4:5]", kF64, kF64, host_multiply},
    {"v_fma_f64 v[8:9], v[2:3], v[4:5], v[6:7]", kF64, kF64, host_fma},
    {"v_ldexp_f64 v[8:9], v[2:3], -16", kF64, kF64, host_ldexp<-16>},
    {"v_ceil_f64 v[8:9], v[2:3]", kF64, kF64, host_ceil},
    {"v_rndne_f64 v[8:9], v[2:3]", kF64, kF64, host_round_even},
    {"v_cvt_f16_f32 v8, v2", kF32, kF16, host_ldexp<0>},
    {"v_cvt_f32_f16 v8, v2", kF16, kF32, host_ldexp<0>},
    {"v_add_f16 v8, v2, v4", kF16, kF16, host_add},
    {"v_sub_f16 v8, v2, v4", kF16, kF16, host_subtract},
    {"v_mul_f16 v8, v2, v4", kF16, kF16, host_multiply},
    {"v_fma_f16 v8, v2, v4, v6", kF16, kF16, host_fmal},
    {"v_pk_fma_f16 v8, v2, v4, v6", kF16, kF16, host_fmal},
    {"v_mad_f16 v8, v2, v4, v6", kF16, kF16, host_mad<kF16>, true, true},
    {"v_ldexp_f16 v8, v2, -9", kF16, kF16, host_ldexp<-9>},
    {"v_rndne_f16 v8, v2", kF16, kF16, host_round_even},
    {"v_cvt_f16_u16 v8, v2", kF16, kF16, host_ldexp<0>, false},
    {"v_cvt_f16_i16 v8, v2", kF16, kF16, host_integer<int16_t>, false},
};

constexpr unsigned kModeCount = 16;

/// The low byte of MODE. The fields of f32 and those of f64 and f16 always differ, so that a mix-up shows.
unsigned mode_byte(unsigned number) {
  const unsigned single = number % 4 | number / 4 << 4;
  return single | (single ^ 0x33) << 2;
}

/// The rounding is in bits 1:0 and the denormal setting in 5:4.
unsigned fields_for(const IeeeFormat& format, unsigned mode) { return format == kF32 ? mode : mode >> 2; }

bool is_right_in_mode(const RoundedOperation& operation, const ItemInput& input, unsigned mode,
                      uint64_t found) {
  const bool flush_inputs = operation.always_flushes || (fields_for(operation.source, mode) & 0x10) == 0;
  const bool flush_outputs = operation.always_flushes || (fields_for(operation.result, mode) & 0x20) == 0;
  const auto operand = [&](uint64_t bits) {
    if (!operation.takes_float) return static_cast<double>(bits);
    return operation.source.value(flush_inputs ? operation.source.flushed(bits) : bits);
  };
  const IeeeFormat& format = operation.result;
  constexpr std::array<int, 4> kRoundings{FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  std::fesetround(kRoundings[fields_for(format, mode) % 4]);
  const uint64_t expected = format.bits(operation.host(operand(input.a), operand(input.b), operand(input.c)));
  std::fesetround(FE_TONEAREST);
  if (format.are_alike(found, flush_outputs ? format.flushed(expected) : expected)) return true;
  // No source says whether a number that rounds up to the smallest normal one is flushed.
  const auto is_borderline = [&](long double exact) {
    const double smallest = format.value(format.smallest_normal());
    return std::fabs(exact) < smallest && std::fabs(exact) > smallest - format.value(1);
  };
  const long double a = operand(input.a), b = operand(input.b);
  if (operation.always_flushes && is_borderline(a * b)) return true;
  return flush_outputs && format.magnitude(expected) == format.smallest_normal() &&
         found == (expected & format.sign());
}

TEST_CASE("Results round and flush as MODE says, while a kernel goes through all its settings") {
  for (const RoundedOperation& operation : kRoundedOperations) {
    INFO(operation.instruction);
    std::string body = "v_mov_b32 v8, 0\n";
    for (unsigned number = 0; number < kModeCount; ++number) {
      body += fmt::format("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 8), {}\n{}\nstore_result\n",
                          mode_byte(number), operation.instruction);
    }
    const std::vector<ItemInput> inputs = operation.source.operands(6144);
    std::vector<uint64_t> results;
    CHECK_NOTHROW(results = run_on_every_engine(assembly_kernel("gfx900", body, kModeCount), inputs));
    size_t wrong = 0;
    for (size_t index = 0; index < results.size(); ++index) {
      const ItemInput& input = inputs[index / kModeCount];
      const unsigned mode = mode_byte(index % kModeCount);
      if (is_right_in_mode(operation, input, mode, results[index]) || ++wrong > 3) continue;
      UNSCOPED_INFO(fmt::format("{} of ({:#x}, {:#x}, {:#x}) in mode {:#x} gives {:#x}",
                                operation.instruction, input.a, input.b, input.c, mode, results[index]));
    }
    CHECK(wrong == 0);
  }
}

}  // namespace
}  // namespace gcn::test
