// The f32 and f64 operations. The common ones are in float_operations.hpp.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "emu/semantics/vector/float_operations.hpp"
#include "emu/semantics/vector/loop_table.hpp"

namespace gcn::emu::lane {
namespace {

/// The first 1201 bits of the fraction of 2/pi, which is as many as the hardware has.
constexpr std::array<uint64_t, 19> kTwoOverPi = {
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
    0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
    0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};

/// The 64 bits that follow the first `skipped`.
uint64_t two_over_pi_bits(uint32_t skipped) {
  const auto word_at = [](size_t index) { return index < kTwoOverPi.size() ? kTwoOverPi[index] : 0; };
  const uint32_t offset = skipped % 64;
  return word_at(skipped / 64) << offset | word_at(skipped / 64 + 1) >> 1 >> (63 - offset);
}

/// A piece of 2/pi for reducing the angle `x`. It leaves out the bits that would give only whole turns.
constexpr auto kTrigPreop = [](const Arithmetic& m, double x, uint32_t piece) {
  constexpr int32_t kPieceBits = 53;
  constexpr int32_t kLastFieldWithAllBits = 1077;
  constexpr int32_t kFirstScaledField = 1968;
  constexpr int32_t kLowestBit = -1074;
  const int32_t field = exponent_field(m, x);
  const int32_t skipped =
      kPieceBits * static_cast<int32_t>(piece & 31) + std::max(field - kLastFieldWithAllBits, 0);
  const int32_t scale = (field >= kFirstScaledField ? 128 : 0) - kPieceBits - skipped;
  const int32_t truncated = std::clamp(kLowestBit - scale, 0, kPieceBits);
  const uint64_t bits = two_over_pi_bits(skipped) >> (64 - kPieceBits) >> truncated;
  const double value = std::ldexp(static_cast<double>(bits), scale + truncated);
  return flush_if(m, m.mode().f64_f16().flush_outputs, value);
};

/// The *_clamp and *_legacy approximations never give infinity.
template <class Function>
constexpr auto largest_for_infinity(Function) {
  return []<class F>(const Arithmetic& m, F a) {
    const F result = Function{}(m, a);
    return std::isinf(result) ? std::copysign(std::numeric_limits<F>::max(), result) : result;
  };
}
template <class Function>
constexpr auto zero_for_infinity(Function) {
  return [](const Arithmetic& m, float a) {
    const float result = Function{}(m, a);
    return std::isinf(result) ? std::copysign(0.0F, result) : result;
  };
}

constexpr auto kLegacyMad = [](const Arithmetic& m, float a, float b, float c) {
  const Arithmetic flushed = flushing(m);
  return flushed.add(kLegacyMultiply(flushed, a, b), c);
};

/// Unlike in the other conversions, a NaN saturates by its sign.
int32_t floor_to_int(const Arithmetic& m, float a, double bias) {
  if (std::isnan(a)) return std::signbit(a) ? INT32_MIN : INT32_MAX;
  return kFloatToInt(m, std::floor(convert<double>(m, a) + bias));
}

void bind_rare_floats(LoopTable& table) {
  using enum isa::Op;
  using Unary = float(float);

  table.bind_rare<float(float, float, float)>(v_mad_legacy_f32, kLegacyMad);
  table.bind_like(v_mac_legacy_f32, v_mad_legacy_f32);
  table.bind_rare<Unary>(v_rcp_clamp_f32, largest_for_infinity(kReciprocal));
  table.bind_rare<Unary>(v_rsq_clamp_f32, largest_for_infinity(kReciprocalRoot));
  table.bind_rare<Unary>(v_log_clamp_f32, largest_for_infinity(kLog2));
  table.bind_rare<double(double)>(v_rcp_clamp_f64, largest_for_infinity(kReciprocal));
  table.bind_rare<double(double)>(v_rsq_clamp_f64, largest_for_infinity(kReciprocalRootF64));
  table.bind_rare<Unary>(v_rcp_legacy_f32, zero_for_infinity(kReciprocal));
  table.bind_rare<Unary>(v_rsq_legacy_f32, zero_for_infinity(kReciprocalRoot));
  table.bind_rare<int32_t(float)>(v_cvt_flr_i32_f32, [](auto& m, float a) { return floor_to_int(m, a, 0); });
  table.bind_rare<int32_t(float)>(v_cvt_rpi_i32_f32,
                                  [](auto& m, float a) { return floor_to_int(m, a, 0.5); });
  table.bind_rare<double(double, uint32_t)>(v_trig_preop_f64, kTrigPreop);
}

}  // namespace
}  // namespace gcn::emu::lane

void gcn::emu::add_float_loops(LoopTable& table) {
  lane::bind_single_operations(table);
  lane::bind_double_operations(table);
  lane::bind_rare_floats(table);
}
