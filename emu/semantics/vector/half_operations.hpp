// The generic f16 and mixed-precision operations, listed for a binder as in integer_operations.hpp.
#pragma once

#include <cstdint>
#include <limits>

#include "emu/semantics/lane/division.hpp"
#include "emu/semantics/lane/half.hpp"
#include "emu/semantics/lane/integer.hpp"
#include "emu/semantics/lane/transcendental.hpp"

namespace gcn::emu::lane {

using HalfUnary = uint32_t(uint32_t);
using HalfBinary = uint32_t(uint32_t, uint32_t);
using HalfTernary = uint32_t(uint32_t, uint32_t, uint32_t);

inline constexpr uint32_t kHalfRoundingField = 0xc;
inline constexpr uint32_t kKeepHalfDenormals = 0xc0;

/// An approximation gives its nearest answer in every rounding mode.
template <class Function>
constexpr auto approximated_in_half(Function) {
  return [](auto& m, auto a) {
    auto nearest = m.with_mode(Mode{m.mode().bits & ~kHalfRoundingField});
    return in_half(Function{})(nearest, a);
  };
}

/// It must overflow in f16, not already in f32, for FP16_OVFL to limit the result.
inline constexpr auto kExp2OfHalf = [](auto& m, auto a) {
  return kExp2(m, m.select(both(is_finite(m, a), m.less(16.0F, a)), 16.0F, a));
};

inline constexpr auto kFractHalf = [](auto& m, auto a) {
  const auto fraction = in_half(kFract)(m, a);
  return m.select(fraction == Binary16::kOne, Binary16::kOne - 1, fraction);
};

/// Past 2^64 either way the answer no longer changes, and up to there f32 holds it exactly.
inline constexpr auto kLdexpHalf = [](auto& m, auto a, auto exponent) {
  const auto factor = two_to_the<float>(m, clamp_between(m, sign_extend<16>(m, exponent), -64, 64));
  return narrow_to_half(m, m.multiply(widen_half(m, a), factor));
};

/// Rounds twice, and knows no denormals.
inline constexpr auto kMadHalf = [](auto& m, auto a, auto b, auto c) {
  auto flushed = m.with_mode(Mode{m.mode().bits & ~kKeepHalfDenormals});
  return in_half(kFloatAdd)(flushed, in_half(kFloatMultiply)(flushed, a, b), c);
};

inline constexpr auto kFloatToHalf = [](auto& m, auto a) {
  return narrow_to_half(m, flush_if(m, m.mode().f32().flush_inputs, a));
};

template <class Integer>
inline constexpr auto kHalfToInteger = [](auto& m, auto a) {
  using Limits = std::numeric_limits<Integer>;
  return clamp_between(m, kFloatToInt(m, widen_half(m, a)), int32_t{Limits::min()}, int32_t{Limits::max()}) &
         0xffff;
};
inline constexpr auto kUnsignedToHalf = [](auto& m, auto a) {
  return narrow_to_half(m, convert<float>(m, as<int32_t>(m, a & 0xffffU)));
};
inline constexpr auto kSignedToHalf = [](auto& m, auto a) {
  return narrow_to_half(m, convert<float>(m, sign_extend<16>(m, a)));
};

inline constexpr auto kPackHalves = [](auto& m, auto low, auto high) {
  const uint32_t of_denormal = half_mode(m).flush_inputs ? Binary16::kSign : 0xffffU;
  const auto flushed = [&](auto half) {
    return half & m.select((half & Binary16::kInfinity) == 0U, of_denormal, 0xffffU);
  };
  return flushed(low) | m.shift_left(flushed(high), 16U);
};

inline constexpr auto kPackTowardZero = [](auto& m, auto low, auto high) {
  FloatMode mode = half_mode(m);
  mode.rounding = Rounding::toward_zero;
  const auto narrow = [&](auto x) {
    return narrow_to_half(m, flush_if(m, m.mode().f32().flush_inputs, x), mode);
  };
  return narrow(low) | m.shift_left(narrow(high), 16U);
};

/// The products are exact. The f32 addend and result know no denormals.
inline constexpr auto kDotOfHalves = [](auto& m, auto a, auto b, auto c) {
  auto flushed = flushing(m);
  const auto low = flushed.multiply(widen_half(m, a), widen_half(m, b));
  const auto high =
      flushed.multiply(widen_half(m, m.shift_right(a, 16U)), widen_half(m, m.shift_right(b, 16U)));
  return flushed.add(flushed.add(low, high), c);
};

/// Rounds to f32 first: compilers use v_*_mixlo_f16 for an f32 operation and a conversion.
template <class Function>
constexpr auto narrowing_result(Function) {
  return [](auto& m, auto a, auto b, auto c) { return narrow_to_half(m, Function{}(m, a, b, c)); };
}

template <class Binder>
void bind_half_arithmetic(Binder& binder) {
  using enum isa::Op;
  binder.template bind<HalfBinary>(v_add_f16, in_half(kFloatAdd));
  binder.template bind<HalfBinary>(v_sub_f16, in_half(kFloatSubtract));
  binder.template bind<HalfBinary>(v_mul_f16, in_half(kFloatMultiply));
  for (isa::Op op : {v_fma_f16, v_fma_legacy_f16})
    binder.template bind<HalfTernary>(op, in_half(kFmaOfHalves));
  binder.template bind<HalfBinary>(v_pk_add_f16, on_both_halves(in_half(kFloatAdd)));
  binder.template bind<HalfBinary>(v_pk_mul_f16, on_both_halves(in_half(kFloatMultiply)));
  for (isa::Op op : {v_pk_fma_f16, v_pk_fmac_f16})
    binder.template bind<HalfTernary>(op, on_both_halves(in_half(kFmaOfHalves)));
  binder.template bind<HalfBinary>(v_subrev_f16, in_half(reversed(kFloatSubtract)));
  for (isa::Op op : {v_mad_f16, v_mad_legacy_f16, v_mac_f16, v_madmk_f16, v_madak_f16})
    binder.template bind<HalfTernary>(op, kMadHalf);

  binder.template bind<HalfBinary>(v_min_f16, choosing_half(kFloatMin));
  binder.template bind<HalfBinary>(v_max_f16, choosing_half(kFloatMax));
  binder.template bind<HalfBinary>(v_pk_min_f16, on_both_halves(choosing_half(kFloatMin)));
  binder.template bind<HalfBinary>(v_pk_max_f16, on_both_halves(choosing_half(kFloatMax)));
  binder.template bind<HalfTernary>(v_min3_f16, choosing_half(of_three(kFloatMin)));
  binder.template bind<HalfTernary>(v_max3_f16, choosing_half(of_three(kFloatMax)));
  binder.template bind<HalfTernary>(v_med3_f16, choosing_half(kFloatMedian));
}

template <class Binder>
void bind_half_functions(Binder& binder) {
  using enum isa::Op;
  binder.template bind<HalfUnary>(v_floor_f16, in_half(kFloor));
  binder.template bind<HalfUnary>(v_ceil_f16, in_half(kCeil));
  binder.template bind<HalfUnary>(v_trunc_f16, in_half(kTrunc));
  binder.template bind<HalfUnary>(v_rndne_f16, in_half(kRoundEven));
  binder.template bind<HalfUnary>(v_rcp_f16, approximated_in_half(kReciprocal));
  binder.template bind<HalfUnary>(v_sqrt_f16, approximated_in_half(kSquareRoot));
  binder.template bind<HalfUnary>(v_rsq_f16, approximated_in_half(kReciprocalRoot));
  binder.template bind<HalfUnary>(v_log_f16, approximated_in_half(kLog2));
  binder.template bind<HalfUnary>(v_exp_f16, approximated_in_half(kExp2OfHalf));
  binder.template bind<HalfUnary>(v_sin_f16, approximated_in_half(kSine));
  binder.template bind<HalfUnary>(v_cos_f16, approximated_in_half(kCosine));
  for (isa::Op op : {v_div_fixup_f16, v_div_fixup_legacy_f16})
    binder.template bind<HalfTernary>(op, in_half(kDivFixup));
  binder.template bind<HalfBinary>(v_ldexp_f16, kLdexpHalf);
  binder.template bind<HalfUnary>(v_fract_f16, kFractHalf);
  binder.template bind<HalfUnary>(v_frexp_mant_f16, in_half(kFrexpMantissa));
  binder.template bind<int32_t(uint32_t)>(
      v_frexp_exp_i16_f16, [](auto& m, auto a) { return kFrexpExponent(m, widen_half(m, a)) & 0xffff; });
}

template <class Binder>
void bind_half_conversions(Binder& binder) {
  using enum isa::Op;
  binder.template bind<uint32_t(float)>(v_cvt_f16_f32, kFloatToHalf);
  binder.template bind<float(uint32_t)>(v_cvt_f32_f16, [](auto& m, auto a) {
    const auto wide = widen_half(m, a);
    return m.select(is_nan(m, wide), quieted(m, wide), wide);
  });
  binder.template bind<HalfUnary>(v_cvt_f16_u16, kUnsignedToHalf);
  binder.template bind<HalfUnary>(v_cvt_f16_i16, kSignedToHalf);
  binder.template bind<int32_t(uint32_t)>(v_cvt_u16_f16, kHalfToInteger<uint16_t>);
  binder.template bind<int32_t(uint32_t)>(v_cvt_i16_f16, kHalfToInteger<int16_t>);
  binder.template bind<HalfBinary>(v_pack_b32_f16, kPackHalves);
  binder.template bind<uint32_t(float, float)>(v_cvt_pkrtz_f16_f32, kPackTowardZero);
}

/// The plan has made every source of a mix an f32.
template <class Binder>
void bind_mixed_precision(Binder& binder) {
  using enum isa::Op;
  using Narrowing = uint32_t(float, float, float);
  binder.template bind<float(float, float, float)>(v_mad_mix_f32, kMad);
  binder.template bind<float(float, float, float)>(v_fma_mix_f32, kFma);
  for (isa::Op op : {v_mad_mixlo_f16, v_mad_mixhi_f16})
    binder.template bind<Narrowing>(op, narrowing_result(kMad));
  for (isa::Op op : {v_fma_mixlo_f16, v_fma_mixhi_f16})
    binder.template bind<Narrowing>(op, narrowing_result(kFma));
  for (isa::Op op : {v_dot2_f32_f16, v_dot2c_f32_f16})
    binder.template bind<float(uint32_t, uint32_t, float)>(op, kDotOfHalves);
}

template <class Binder>
void bind_half_operations(Binder& binder) {
  bind_half_arithmetic(binder);
  bind_half_functions(binder);
  bind_half_conversions(binder);
  bind_mixed_precision(binder);
}

}  // namespace gcn::emu::lane
