// The vector ALU's generic float operations, listed for a binder as in integer_operations.hpp.
#pragma once

#include <cstdint>

#include "emu/semantics/lane/division.hpp"
#include "emu/semantics/lane/float.hpp"
#include "emu/semantics/lane/transcendental.hpp"
#include "isa/codec/operation.hpp"

namespace gcn::emu::lane {

/// The operations that exist for both f32 and f64.
template <class F, class Binder>
void bind_float_operations_of(Binder& binder) {
  using enum isa::Op;
  constexpr auto op = of_width<F>;

  binder.template bind<F(F, F)>(op(v_add_f32, v_add_f64), kFloatAdd);
  binder.template bind<F(F, F)>(op(v_mul_f32, v_mul_f64), kFloatMultiply);
  binder.template bind<F(F, F, F)>(op(v_fma_f32, v_fma_f64), kFma);
  binder.template bind<F(F, F)>(op(v_min_f32, v_min_f64), kFloatMin);
  binder.template bind<F(F, F)>(op(v_max_f32, v_max_f64), kFloatMax);
  binder.template bind<F(F)>(op(v_floor_f32, v_floor_f64), kFloor);
  binder.template bind<F(F)>(op(v_ceil_f32, v_ceil_f64), kCeil);
  binder.template bind<F(F)>(op(v_trunc_f32, v_trunc_f64), kTrunc);
  binder.template bind<F(F)>(op(v_rndne_f32, v_rndne_f64), kRoundEven);
  binder.template bind<F(F)>(op(v_fract_f32, v_fract_f64), kFract);
  binder.template bind<F(F, int32_t)>(op(v_ldexp_f32, v_ldexp_f64), kLdexp);
  binder.template bind<F(F)>(op(v_frexp_mant_f32, v_frexp_mant_f64), kFrexpMantissa);
  binder.template bind<int32_t(F)>(op(v_frexp_exp_i32_f32, v_frexp_exp_i32_f64), kFrexpExponent);
  binder.template bind<F(F)>(op(v_rcp_f32, v_rcp_f64), kReciprocal);
  binder.template bind<F(F)>(op(v_sqrt_f32, v_sqrt_f64), kSquareRoot);
  binder.template bind<Flagged<F>(F, F, F)>(op(v_div_scale_f32, v_div_scale_f64), kDivScale);
  binder.template bind<F(F, F, F, bool)>(op(v_div_fmas_f32, v_div_fmas_f64), kDivFmas);
  binder.template bind<F(F, F, F)>(op(v_div_fixup_f32, v_div_fixup_f64), kDivFixup);
  binder.template bind<int32_t(F)>(op(v_cvt_i32_f32, v_cvt_i32_f64), kFloatToInt);
  binder.template bind<uint32_t(F)>(op(v_cvt_u32_f32, v_cvt_u32_f64), kFloatToUnsigned);
  binder.template bind<F(int32_t)>(op(v_cvt_f32_i32, v_cvt_f64_i32),
                                   [](auto& m, auto a) { return convert<F>(m, a); });
  binder.template bind<F(uint32_t)>(op(v_cvt_f32_u32, v_cvt_f64_u32), kUnsignedToFloat<F>);
}

template <class Binder>
void bind_double_operations(Binder& binder) {
  using enum isa::Op;
  bind_float_operations_of<double>(binder);
  binder.template bind<double(double, double, double)>(v_fmac_f64, kFma);
  binder.template bind<double(double)>(v_rsq_f64, kReciprocalRootF64);
  binder.template bind<double(float)>(v_cvt_f64_f32, [](auto& m, auto a) { return convert<double>(m, a); });
  binder.template bind<float(double)>(v_cvt_f32_f64, [](auto& m, auto a) { return convert<float>(m, a); });
}

template <uint32_t Byte>
inline constexpr auto kByteToFloat =
    [](auto& m, auto a) { return convert<float>(m, as<int32_t>(m, m.shift_right(a, 8 * Byte) & 0xffU)); };

template <class Binder>
void bind_single_operations(Binder& binder) {
  using enum isa::Op;
  using Unary = float(float);
  using Binary = float(float, float);
  using Ternary = float(float, float, float);

  bind_float_operations_of<float>(binder);
  binder.template bind<Binary>(v_sub_f32, kFloatSubtract);
  binder.template bind<Binary>(v_subrev_f32, reversed(kFloatSubtract));
  binder.template bind<Binary>(v_mul_legacy_f32, kLegacyMultiply);
  for (isa::Op op : {v_fmac_f32, v_fmamk_f32, v_fmaak_f32}) binder.template bind<Ternary>(op, kFma);
  for (isa::Op op : {v_mad_f32, v_mac_f32, v_madmk_f32, v_madak_f32}) binder.template bind<Ternary>(op, kMad);
  binder.template bind<Ternary>(v_min3_f32, of_three(kFloatMin));
  binder.template bind<Ternary>(v_max3_f32, of_three(kFloatMax));
  binder.template bind<Ternary>(v_med3_f32, kFloatMedian);
  binder.template bind<Binary>(
      v_min_legacy_f32, [](auto& m, auto a, auto b) { return m.select(preserving(m).less(a, b), a, b); });
  binder.template bind<Binary>(v_max_legacy_f32, [](auto& m, auto a, auto b) {
    return m.select(preserving(m).less_equal(b, a), a, b);
  });

  binder.template bind<Unary>(v_rcp_iflag_f32, kReciprocal);
  binder.template bind<Unary>(v_rsq_f32, kReciprocalRoot);
  for (isa::Op op : {v_exp_f32, v_exp_legacy_f32}) binder.template bind<Unary>(op, kExp2);
  for (isa::Op op : {v_log_f32, v_log_legacy_f32}) binder.template bind<Unary>(op, kLog2);
  binder.template bind<Unary>(v_sin_f32, kSine);
  binder.template bind<Unary>(v_cos_f32, kCosine);

  binder.template bind<float(uint32_t)>(v_cvt_f32_ubyte0, kByteToFloat<0>);
  binder.template bind<float(uint32_t)>(v_cvt_f32_ubyte1, kByteToFloat<1>);
  binder.template bind<float(uint32_t)>(v_cvt_f32_ubyte2, kByteToFloat<2>);
  binder.template bind<float(uint32_t)>(v_cvt_f32_ubyte3, kByteToFloat<3>);
}

}  // namespace gcn::emu::lane
