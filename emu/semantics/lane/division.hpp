// The helpers of the division sequence. docs/semantics.md says where they depart from AMD's manual.
#pragma once

#include <cstdint>

#include "emu/semantics/lane/float.hpp"

namespace gcn::emu::lane {

template <class F>
struct DivisionLimits {
  static constexpr bool kSingle = sizeof(F) == 4;
  /// The power of two by which extreme operands are moved.
  static constexpr int kScale = kSingle ? 64 : 128;
  /// Differences of exponents.
  static constexpr int32_t kHugeQuotient = kSingle ? 96 : 768;
  static constexpr int32_t kUnderflow = kSingle ? -150 : -1075;
  /// The exponent field up to which a remainder could be denormal.
  static constexpr int32_t kTinyNumerator = kSingle ? 23 : 53;
  /// Operands with exponents up to this, either way, need neither scaling nor fixing up.
  static constexpr int32_t kOrdinary = kSingle ? 46 : 380;

  static constexpr F kUp = power_of_two<F>(kScale);
  static constexpr F kDown = power_of_two<F>(-kScale);
};

template <class V>
auto is_ordinary_division(auto& m, V denominator, V numerator) {
  constexpr int32_t kLimit = DivisionLimits<Plain<V>>::kOrdinary;
  return both(has_exponent_within(m, denominator, kLimit),
              either(has_exponent_within(m, numerator, kLimit), is_rare_zero(m, numerator)));
}

/// Scales `x`, which is the denominator or the numerator. The flag says that the quotient is scaled too.
inline constexpr auto kDivScale = [](auto& m, auto x, auto denominator, auto numerator) {
  using F = Plain<decltype(x)>;
  using Limits = DivisionLimits<F>;
  constexpr F kInverseOfSmallest = power_of_two<F>(Format<F>::kBias - 1);
  const auto d = magnitude(m, denominator);
  const auto is_denominator = m.equal(x, denominator);

  const auto huge = exponent_field(m, numerator) - exponent_field(m, d) >= Limits::kHugeQuotient;
  const auto denormal = is_zero_or_denormal(m, d);
  const auto tiny_inverse = m.less(kInverseOfSmallest, d);
  const auto tiny = both(!denormal, m.less(m.multiply(magnitude(m, numerator), kInverseOfSmallest), d));

  // From the weakest rule to the strongest.
  auto factor = m.select(exponent_field(m, numerator) <= Limits::kTinyNumerator, Limits::kUp, F{1});
  factor = m.select(tiny, m.select(m.equal(x, numerator), Limits::kUp, F{1}), factor);
  factor = m.select(tiny_inverse, m.select(either(!tiny, is_denominator), Limits::kDown, F{1}), factor);
  factor = m.select(denormal, Limits::kUp, factor);
  factor = m.select(huge, m.select(is_denominator, Limits::kUp, F{1}), factor);

  const auto has_zero = either(is_zero(m, numerator), is_zero(m, d));
  const auto is_usual = is_ordinary_division(m, denominator, numerator);
  return flagged(m.shortcut(is_usual, m.select(is_rare_zero(m, numerator), kInvalid<F>, m.multiply(x, F{1})),
                            m.select(has_zero, kInvalid<F>, m.multiply(x, factor))),
                 m.shortcut(is_usual, false, both(!has_zero, either(huge, tiny))));
};

/// `sum`, the rounded a * b + c, scaled down as if it had not been rounded yet. The two differ only where
/// `sum` lies halfway between two denormals, and there the first rounding's error decides.
template <class V>
V scale_down_once(auto& m, V sum, V a, V b, V c) {
  using F = Plain<V>;
  using Limits = DivisionLimits<F>;
  const V scaled = m.multiply(sum, Limits::kDown);
  if (float_mode<F>(m).rounding != Rounding::nearest_even) return scaled;

  constexpr F kHalfStep = power_of_two<F>(Limits::kScale - Format<F>::kBias - int{Format<F>::kMantissaBits});
  const V negated = flip_sign(m, sum, Format<F>::kSign);
  const auto addend_leads = m.less(magnitude(m, m.multiply(a, b)), magnitude(m, c));
  const V error = m.select(addend_leads, m.fma(a, b, m.add(c, negated)), m.add(m.fma(a, b, negated), c));
  const V lost = m.fma(scaled, -Limits::kUp, sum);
  const auto wrong_way = both(m.equal(magnitude(m, lost), kHalfStep),
                              both(!is_zero(m, error), sign_bit(m, error) == sign_bit(m, lost)));
  return m.select(wrong_way, m.multiply(m.add(sum, lost), Limits::kDown), scaled);
}

/// An fma that undoes v_div_scale's scaling of the quotient. It never flushes its sources.
inline constexpr auto kDivFmas = [](auto& m, auto a, auto b, auto c, auto is_scaled) {
  using F = Plain<decltype(a)>;
  auto exact = preserving(m);
  const auto sum = exact.fma(a, b, c);
  const auto restored =
      m.select(m.less_equal(F{2}, magnitude(m, c)), exact.multiply(sum, DivisionLimits<F>::kUp),
               scale_down_once(exact, sum, a, b, c));
  return flush_if(m, float_mode<F>(m).flush_outputs,
                  m.shortcut(!is_scaled, sum, m.select(is_scaled, restored, sum)));
};

/// Gives the quotient its sign, and replaces it in the special cases.
inline constexpr auto kDivFixup = [](auto& m, auto quotient, auto denominator, auto numerator) {
  using F = Plain<decltype(quotient)>;
  const auto infinite = either(is_zero(m, denominator), is_infinite(m, numerator));
  const auto zero = either(is_infinite(m, denominator), is_zero(m, numerator));
  const auto underflows =
      exponent_field(m, numerator) - exponent_field(m, denominator) < DivisionLimits<F>::kUnderflow;

  const auto sign = sign_bit(m, numerator) ^ sign_bit(m, denominator);
  const auto finite = m.multiply(magnitude(m, quotient), F{1});
  const auto ordinary = m.select(is_finite(m, quotient), finite, kInfinity<F>);
  const auto size = m.select(infinite, kInfinity<F>, m.select(either(zero, underflows), F{0}, ordinary));
  auto result = flip_sign(m, size, sign);
  result = m.select(both(infinite, zero), kInvalid<F>, result);
  result = m.select(is_nan(m, denominator), quieted(m, denominator), result);
  const auto gives_zero = is_rare_zero(m, numerator);
  return m.shortcut(
      both(is_ordinary_division(m, denominator, numerator), either(gives_zero, !is_nan(m, quotient))),
      flip_sign(m, m.select(gives_zero, F{0}, finite), sign),
      m.select(is_nan(m, numerator), quieted(m, numerator), result));
};

}  // namespace gcn::emu::lane
