// The f16 and mixed-precision operations. The common ones are in float_operations.hpp.
#include <algorithm>
#include <cmath>
#include <limits>

#include "emu/semantics/vector/float_operations.hpp"
#include "emu/semantics/vector/loop_table.hpp"

namespace gcn::emu::lane {
namespace {

using HalfUnary = uint32_t(uint32_t);
using HalfBinary = uint32_t(uint32_t, uint32_t);
using HalfTernary = uint32_t(uint32_t, uint32_t, uint32_t);

constexpr uint32_t kHalfRoundingField = 0xc;
constexpr uint32_t kKeepHalfDenormals = 0xc0;

/// An approximation gives its nearest answer in every rounding mode.
template <class Function>
constexpr auto approximated_in_half(Function) {
  return [](const Arithmetic& m, uint32_t a) {
    const Arithmetic nearest = m.with_mode(Mode{m.mode().bits & ~kHalfRoundingField});
    return in_half(Function{})(nearest, a);
  };
}

/// It must overflow in f16, not already in f32, for FP16_OVFL to limit the result.
constexpr auto kExp2OfHalf = [](const Arithmetic& m, float a) {
  return kExp2(m, std::isfinite(a) ? std::min(a, 16.0F) : a);
};

/// Rounds twice, and knows no denormals.
constexpr auto kMadHalf = [](const Arithmetic& m, uint32_t a, uint32_t b, uint32_t c) {
  const Arithmetic flushed = m.with_mode(Mode{m.mode().bits & ~kKeepHalfDenormals});
  return in_half(kFloatAdd)(flushed, in_half(kFloatMultiply)(flushed, a, b), c);
};

constexpr auto kFractHalf = [](const Arithmetic& m, uint32_t a) {
  const uint32_t fraction = in_half(kFract)(m, a);
  return fraction == Binary16::kOne ? Binary16::kOne - 1 : fraction;
};

/// Past 2^64 either way the answer no longer changes, and up to there f32 holds it exactly.
constexpr auto kLdexpHalf = [](const Arithmetic& m, uint32_t a, uint32_t exponent) {
  const auto factor = power_of_two<float>(std::clamp(sign_extend<16>(m, exponent), -64, 64));
  return narrow_to_half(m, m.multiply(widen_half(m, a), factor));
};

template <class Integer>
constexpr auto kHalfToInteger = [](const Arithmetic& m, uint32_t a) {
  using Limits = std::numeric_limits<Integer>;
  return std::clamp<int32_t>(kFloatToInt(m, widen_half(m, a)), Limits::min(), Limits::max()) & 0xffff;
};

template <class Integer>
constexpr auto kIntegerToHalf = [](const Arithmetic& m, uint32_t a) {
  return narrow_to_half(m, static_cast<float>(static_cast<Integer>(a)));
};

constexpr auto kPackHalves = [](const Arithmetic& m, uint32_t low, uint32_t high) {
  const auto flushed = [flush = half_mode(m).flush_inputs](uint32_t half) {
    return half & (flush && (half & Binary16::kInfinity) == 0 ? Binary16::kSign : 0xffff);
  };
  return flushed(low) | flushed(high) << 16;
};

constexpr auto kPackTowardZero = [](const Arithmetic& m, float low, float high) {
  FloatMode mode = half_mode(m);
  mode.rounding = Rounding::toward_zero;
  const auto narrow = [&](float x) {
    return narrow_to_half(m, flush_if(m, m.mode().f32().flush_inputs, x), mode);
  };
  return narrow(low) | narrow(high) << 16;
};

/// The products are exact. The f32 addend and result know no denormals.
constexpr auto kDotOfHalves = [](const Arithmetic& m, uint32_t a, uint32_t b, float c) {
  const Arithmetic flushed = flushing(m);
  const float low = flushed.multiply(widen_half(m, a), widen_half(m, b));
  const float high = flushed.multiply(widen_half(m, a >> 16), widen_half(m, b >> 16));
  return flushed.add(flushed.add(low, high), c);
};

/// Rounds to f32 first: compilers use v_*_mixlo_f16 for an f32 operation and a conversion.
template <class Function>
constexpr auto narrowing_result(Function) {
  return [](const Arithmetic& m, float a, float b, float c) {
    return narrow_to_half(m, Function{}(m, a, b, c));
  };
}

void bind_half_arithmetic(LoopTable& table) {
  using enum isa::Op;
  table.bind_rare<HalfBinary>(v_subrev_f16, in_half(reversed(kFloatSubtract)));
  for (isa::Op op : {v_mad_f16, v_mad_legacy_f16, v_mac_f16, v_madmk_f16, v_madak_f16}) {
    table.bind_rare<HalfTernary>(op, kMadHalf);
  }
  for (isa::Op op : {v_div_fixup_f16, v_div_fixup_legacy_f16})
    table.bind_rare<HalfTernary>(op, in_half(kDivFixup));
  table.bind_rare<HalfBinary>(v_ldexp_f16, kLdexpHalf);

  table.bind_rare<HalfBinary>(v_min_f16, choosing_half(kFloatMin));
  table.bind_rare<HalfBinary>(v_max_f16, choosing_half(kFloatMax));
  table.bind_rare<HalfBinary>(v_pk_min_f16, on_both_halves(choosing_half(kFloatMin)));
  table.bind_rare<HalfBinary>(v_pk_max_f16, on_both_halves(choosing_half(kFloatMax)));
  table.bind_rare<HalfTernary>(v_min3_f16, choosing_half(of_three(kFloatMin)));
  table.bind_rare<HalfTernary>(v_max3_f16, choosing_half(of_three(kFloatMax)));
  table.bind_rare<HalfTernary>(v_med3_f16, choosing_half(kFloatMedian));
}

void bind_half_functions(LoopTable& table) {
  using enum isa::Op;
  table.bind_rare<HalfUnary>(v_floor_f16, in_half(kFloor));
  table.bind_rare<HalfUnary>(v_ceil_f16, in_half(kCeil));
  table.bind_rare<HalfUnary>(v_trunc_f16, in_half(kTrunc));
  table.bind_rare<HalfUnary>(v_rndne_f16, in_half(kRoundEven));
  table.bind_rare<HalfUnary>(v_fract_f16, kFractHalf);
  table.bind_rare<HalfUnary>(v_frexp_mant_f16, in_half(kFrexpMantissa));
  table.bind_rare<int32_t(uint32_t)>(
      v_frexp_exp_i16_f16, [](auto& m, uint32_t a) { return kFrexpExponent(m, widen_half(m, a)) & 0xffff; });

  table.bind_rare<HalfUnary>(v_rcp_f16, approximated_in_half(kReciprocal));
  table.bind_rare<HalfUnary>(v_sqrt_f16, approximated_in_half(kSquareRoot));
  table.bind_rare<HalfUnary>(v_rsq_f16, approximated_in_half(kReciprocalRoot));
  table.bind_rare<HalfUnary>(v_log_f16, approximated_in_half(kLog2));
  table.bind_rare<HalfUnary>(v_exp_f16, approximated_in_half(kExp2OfHalf));
  table.bind_rare<HalfUnary>(v_sin_f16, approximated_in_half(kSine));
  table.bind_rare<HalfUnary>(v_cos_f16, approximated_in_half(kCosine));
}

void bind_half_conversions(LoopTable& table) {
  using enum isa::Op;
  table.bind_rare<HalfUnary>(v_cvt_f16_u16, kIntegerToHalf<uint16_t>);
  table.bind_rare<HalfUnary>(v_cvt_f16_i16, kIntegerToHalf<int16_t>);
  table.bind_rare<int32_t(uint32_t)>(v_cvt_u16_f16, kHalfToInteger<uint16_t>);
  table.bind_rare<int32_t(uint32_t)>(v_cvt_i16_f16, kHalfToInteger<int16_t>);
  table.bind_rare<HalfBinary>(v_pack_b32_f16, kPackHalves);
  table.bind_rare<uint32_t(float, float)>(v_cvt_pkrtz_f16_f32, kPackTowardZero);
}

/// The plan has made every source of a mix an f32.
void bind_mixed_precision(LoopTable& table) {
  using enum isa::Op;
  using Narrowing = uint32_t(float, float, float);
  table.bind_like(v_mad_mix_f32, v_mad_f32);
  table.bind_like(v_fma_mix_f32, v_fma_f32);
  for (isa::Op op : {v_mad_mixlo_f16, v_mad_mixhi_f16})
    table.bind_rare<Narrowing>(op, narrowing_result(kMad));
  for (isa::Op op : {v_fma_mixlo_f16, v_fma_mixhi_f16})
    table.bind_rare<Narrowing>(op, narrowing_result(kFma));
  table.bind_rare<float(uint32_t, uint32_t, float)>(v_dot2_f32_f16, kDotOfHalves);
}

}  // namespace
}  // namespace gcn::emu::lane

void gcn::emu::add_half_loops(LoopTable& table) {
  lane::bind_half_operations(table);
  lane::bind_half_arithmetic(table);
  lane::bind_half_functions(table);
  lane::bind_half_conversions(table);
  lane::bind_mixed_precision(table);
}
