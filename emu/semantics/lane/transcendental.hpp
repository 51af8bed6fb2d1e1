// The f32 transcendentals. Basic arithmetic alone, mostly series in f64, gives the same bits on every host.
#pragma once

#include <cstdint>
#include <numbers>

#include "emu/semantics/lane/float.hpp"

namespace gcn::emu::lane {

/// The sum of Coefficient(n) * x^n for n below `Terms`, by Horner's rule.
template <auto Coefficient, int Terms, int First = 0>
auto polynomial(auto& m, auto x) {
  constexpr double kCoefficient = Coefficient(First);
  if constexpr (First + 1 == Terms) {
    return kCoefficient;
  } else {
    return m.bare_fma(x, polynomial<Coefficient, Terms, First + 1>(m, x), kCoefficient);
  }
}

constexpr double taylor_term(double x, int n) { return n == 0 ? 1 : taylor_term(x, n - 1) * x / n; }
constexpr double exp2_coefficient(int n) { return taylor_term(std::numbers::ln2, n); }
constexpr double log2_coefficient(int n) { return 2 * std::numbers::log2e / (2 * n + 1); }
constexpr double sine_coefficient(int n) {
  return (n % 2 == 0 ? 1 : -1) * taylor_term(2 * std::numbers::pi, 2 * n + 1);
}

// `flushing` leaves f64 alone, so these serve both widths.
inline constexpr auto kReciprocal = [](auto& m, auto a) {
  return flushing(m).divide(Plain<decltype(a)>{1}, a);
};
inline constexpr auto kSquareRoot = [](auto& m, auto a) { return flushing(m).sqrt(a); };
inline constexpr auto kReciprocalRootF64 = [](auto& m, auto a) { return m.divide(1.0, m.sqrt(a)); };

template <class V>
auto is_positive_and_normal(auto& m, V x) {
  return bits_of(m, x) - Binary32::kSmallestNormal < Binary32::kInfinity - Binary32::kSmallestNormal;
}

/// One step of Halley's method, from the exact error of the estimate, is quicker than a root in f64.
inline constexpr auto kReciprocalRoot = [](auto& m, auto a) {
  const auto estimate = 1.0F / m.bare_sqrt(a);
  const auto negated = flip_sign(m, estimate, Binary32::kSign);
  const auto root = a * estimate;
  const auto rounded_off = m.bare_fma(a, negated, root);
  const auto error = m.bare_fma(rounded_off, estimate, m.bare_fma(root, negated, 1.0F));
  const auto special =
      m.select(is_zero_or_denormal(m, a), flip_sign(m, kInfinity<float>, sign_bit(m, a)),
               m.select(is_nan(m, a), quieted(m, a), m.select(sign_bit(m, a) == 0U, 0.0F, kInvalid<float>)));
  return m.select(is_positive_and_normal(m, a),
                  m.bare_fma(error * estimate, m.bare_fma(error, 0.375F, 0.5F), estimate), special);
};

inline constexpr auto kExp2 = [](auto& m, auto a) {
  // Adding this rounds to a whole number, and leaves that in the lowest bits.
  constexpr float kRounder = 0x1.8p23F;
  constexpr auto kLowest = float{1 - Binary32::kBias}, kOverflow = float{Binary32::kBias + 1};
  const auto whole = a + kRounder;
  const auto fraction = bare_convert<double>(m, a - (whole - kRounder));
  const auto mantissa = bare_convert<float>(m, polynomial<exp2_coefficient, 9>(m, fraction));
  const auto power =
      as<float>(m, bits_of(m, mantissa) + m.shift_left(bits_of(m, whole), Binary32::kMantissaBits));
  return m.select(m.less(a, kOverflow), m.select(m.less(a, kLowest), 0.0F, power),
                  m.add(a, kInfinity<float>));
};

inline constexpr auto kLog2 = [](auto& m, auto a) {
  // a = mantissa * 2^exponent, with the mantissa between the roots of 1/2 and of 2.
  constexpr uint32_t kRootOfHalf = 0x3f3504f3;
  const auto offset = bits_of(m, a) - kRootOfHalf;
  const auto exponent = m.shift_right(as<int32_t>(m, offset), Binary32::kMantissaBits);
  const auto mantissa = bare_convert<double>(m, as<float>(m, (offset & Binary32::kMantissa) + kRootOfHalf));
  const auto s = (mantissa - 1.0) / (mantissa + 1.0);
  const auto logarithm = bare_convert<float>(
      m, m.bare_fma(polynomial<log2_coefficient, 6>(m, s * s), s, convert<double>(m, exponent)));

  const auto special = m.select(is_zero_or_denormal(m, a), -kInfinity<float>,
                                m.select(m.less(a, 0.0F), kInvalid<float>, m.add(a, a)));
  return m.select(is_positive_and_normal(m, a), logarithm, special);
};

/// The angle in turns, brought into [-1/2, 1/2]; NaN if it is not finite.
/// Before gfx9, angles beyond 256 turns act as 0.
auto reduce_turns(auto& m, auto a) {
  auto exact = preserving(m);
  const auto x = flush_if(m, m.mode().f32().flush_inputs, a);
  const auto reduced = m.select(is_zero(m, x), x, exact.subtract(x, exact.round_even(x)));
  if (m.facts().has_wide_trig_range) return reduced;
  return m.select(both(is_finite(m, x), m.less(256.0F, magnitude(m, x))), 0.0F, reduced);
}

/// For an f64 angle of at most a quarter turn either way.
auto sine_of_turns(auto& m, auto turns) {
  return convert<float>(m, polynomial<sine_coefficient, 8>(m, turns * turns) * turns);
}

inline constexpr auto kSine = [](auto& m, auto a) {
  const auto turns = reduce_turns(m, a);
  const auto size = magnitude(m, turns);
  const auto mirrored = m.select(m.less(0.25F, size), m.subtract(0.5F, size), size);
  const auto sine = flip_sign(m, sine_of_turns(m, convert<double>(m, mirrored)), sign_bit(m, turns));
  return m.select(is_nan(m, turns), turns, sine);
};

inline constexpr auto kCosine = [](auto& m, auto a) {
  const auto turns = reduce_turns(m, a);
  const auto cosine = sine_of_turns(m, 0.25 - convert<double>(m, magnitude(m, turns)));
  return m.select(is_nan(m, turns), turns, cosine);
};

}  // namespace gcn::emu::lane
