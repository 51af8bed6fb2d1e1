// The f32 transcendentals. Series in f64, and no C library, give the same bits on every host.
#pragma once

#include <cstdint>
#include <numbers>

#include "emu/semantics/lane/float.hpp"

namespace gcn::emu::lane {

/// The sum of Coefficient(n) * x^n for n below `Terms`, by Horner's rule.
template <auto Coefficient, int Terms, int First = 0>
auto polynomial(auto x) {
  constexpr double kCoefficient = Coefficient(First);
  if constexpr (First + 1 == Terms) {
    return kCoefficient;
  } else {
    return polynomial<Coefficient, Terms, First + 1>(x) * x + kCoefficient;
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

inline constexpr auto kReciprocalRoot = [](auto& m, auto a) {
  auto flushed = flushing(m);
  return convert<float>(flushed, kReciprocalRootF64(m, convert<double>(flushed, a)));
};

inline constexpr auto kExp2 = [](auto& m, auto a) {
  constexpr float kFarOutOfRange = 200;
  auto flushed = flushing(m);
  const auto beyond = flip_sign(m, kFarOutOfRange, sign_bit(m, a));
  const auto x = m.select(m.less(magnitude(m, a), kFarOutOfRange), a, beyond);
  const auto whole = flushed.round_even(x);
  const auto fraction = convert<double>(flushed, flushed.subtract(x, whole));
  const auto power =
      polynomial<exp2_coefficient, 9>(fraction) * two_to_the<double>(m, convert<int32_t>(m, whole));
  return m.select(is_nan(m, a), quieted(m, a), convert<float>(flushed, power));
};

inline constexpr auto kLog2 = [](auto& m, auto a) {
  // a = mantissa * 2^exponent, with the mantissa between the roots of 1/2 and of 2.
  constexpr uint32_t kRootOfHalf = 0x3f3504f3;
  auto flushed = flushing(m);
  const auto offset = bits_of(m, a) - kRootOfHalf;
  const auto exponent = m.shift_right(as<int32_t>(m, offset), Binary32::kMantissaBits);
  const auto mantissa = convert<double>(m, as<float>(m, (offset & Binary32::kMantissa) + kRootOfHalf));
  const auto s = (mantissa - 1.0) / (mantissa + 1.0);
  const auto logarithm =
      convert<float>(m, polynomial<log2_coefficient, 6>(s * s) * s + convert<double>(m, exponent));

  const auto special = m.select(is_zero(flushed, a), -kInfinity<float>, flushed.sqrt(a));
  return m.select(both(flushed.less(0.0F, a), is_finite(m, a)), logarithm, special);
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
  return convert<float>(m, polynomial<sine_coefficient, 8>(turns * turns) * turns);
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
