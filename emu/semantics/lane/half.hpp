// f16, which travels in the low half of a dword and is computed as f32.
#pragma once

#include <cstdint>

#include "emu/semantics/lane/float.hpp"

namespace gcn::emu::lane {

inline constexpr uint32_t kHalfDroppedBits = Binary32::kMantissaBits - Binary16::kMantissaBits;
inline constexpr uint32_t kHalfRebias = Binary32::kBias - Binary16::kBias;

/// Before gfx8 there are only conversions, and they keep denormals.
FloatMode half_mode(auto& m) {
  const FloatMode mode = m.mode().f64_f16();
  return m.facts().has_f16_arithmetic ? mode : FloatMode{mode.rounding};
}

/// Exact. A signalling NaN stays one.
auto widen_half(auto& m, auto half, bool flush) {
  constexpr uint32_t kRebias = kHalfRebias << Binary32::kMantissaBits;
  const auto size = half & Binary16::kMagnitude;
  const auto rebias = m.select(size >= Binary16::kInfinity, 2 * kRebias, kRebias);
  const auto normal = m.shift_left(size, kHalfDroppedBits) + rebias;
  const auto denormal = bits_of(m, convert<float>(m, as<int32_t>(m, size)) * (flush ? 0.0F : 0x1p-24F));
  const auto sign = m.shift_left(half & Binary16::kSign, 16U);
  return as<float>(m, m.select(size < Binary16::kSmallestNormal, denormal, normal) | sign);
}
auto widen_half(auto& m, auto half) { return widen_half(m, half, half_mode(m).flush_inputs); }

/// Whether `rounding` takes a number of this sign away from zero.
auto rounds_away(Rounding rounding, auto sign) {
  constexpr uint32_t kNeitherSign = 1;
  return sign == (rounding == Rounding::up     ? 0U
                  : rounding == Rounding::down ? Binary16::kSign
                                               : kNeitherSign);
}

/// The exponent and mantissa fields for a finite magnitude, which may overflow. The host's mode plays no
/// part.
auto round_half_magnitude(auto& m, auto size, bool to_nearest, auto away) {
  constexpr uint32_t kLowestNormalField = kHalfRebias + 1;
  const auto field = m.shift_right(size, Binary32::kMantissaBits);
  const auto significand =
      (size & Binary32::kMantissa) | m.select(field == 0U, 0U, Binary32::kSmallestNormal);
  const auto result_field = m.max(field, kLowestNormalField);
  const auto dropped = m.min(result_field - field + kHalfDroppedBits, 30U);
  const auto all_dropped = low_bits<uint32_t>(m, dropped);
  const auto to_even = m.shift_right(all_dropped, 1U) + (m.shift_right(significand, dropped) & 1U);
  const auto increment = to_nearest ? to_even : m.select(away, all_dropped, 0U);
  return m.shift_left(result_field - kLowestNormalField, Binary16::kMantissaBits) +
         m.shift_right(significand + increment, dropped);
}

/// A signalling NaN is quieted.
auto narrow_to_half(auto& m, auto x, FloatMode mode) {
  const auto size = bits_of(m, x) & Binary32::kMagnitude;
  const auto sign = m.shift_right(sign_bit(m, x), 16U);
  const bool to_nearest = mode.rounding == Rounding::nearest_even;
  const auto away = rounds_away(mode.rounding, sign);
  const auto rounded = round_half_magnitude(m, size, to_nearest, away);

  constexpr uint32_t kLargest = Binary16::kInfinity - 1;
  const uint32_t overflow = m.mode().has(Mode::kFp16Overflow) ? kLargest : Binary16::kInfinity;
  const auto limited = m.min(rounded, m.select(away, overflow, to_nearest ? overflow : kLargest));
  const auto finite = m.select(limited < (mode.flush_outputs ? Binary16::kSmallestNormal : 0U), 0U, limited);
  const auto special = (m.shift_right(size, kHalfDroppedBits) & Binary16::kMagnitude) |
                       m.select(is_nan(m, x), Binary16::kQuiet, 0U);
  return m.select(is_finite(m, x), finite, special) | sign;
}
auto narrow_to_half(auto& m, auto x) { return narrow_to_half(m, x, half_mode(m)); }

/// An f16 operation from its f32 twin. f32 has over twice the precision, so rounding twice does no harm.
template <class Function>
constexpr auto in_half(Function) {
  return [](auto& m, auto... sources) {
    auto exact = preserving(m);
    return narrow_to_half(m, Function{}(exact, widen_half(m, sources)...));
  };
}

/// The same for min and max, which give one of their sources, and flush only from gfx9 on.
template <class Function>
constexpr auto choosing_half(Function) {
  return [](auto& m, auto... sources) {
    auto exact = preserving(m);
    const FloatMode mode = half_mode(m);
    const bool flush = m.facts().min_max_flush_denormals && (mode.flush_inputs || mode.flush_outputs);
    const auto chosen = Function{}(exact, widen_half(m, sources, flush)...);
    const auto unquieted = m.select(is_signalling(m, chosen), Binary16::kQuiet, 0U);
    return narrow_to_half(m, chosen, FloatMode{}) ^ unquieted;
  };
}

/// Rounds to odd, which a second rounding to fewer bits cannot spoil.
auto narrow_with_sticky_bit(auto& m, auto x) {
  constexpr uint64_t kDropped = (uint64_t{1} << (Binary64::kMantissaBits - Binary32::kMantissaBits)) - 1;
  const auto bits = bits_of(m, x);
  return convert<float>(m, as<double>(m, (bits | ((bits & kDropped) + kDropped)) & ~kDropped));
}

/// For in_half(). In f64 the product is exact, and the sum is too wherever it could be near a tie.
inline constexpr auto kFmaOfHalves = [](auto& m, auto a, auto b, auto c) {
  const auto product = convert<double>(m, m.multiply(a, b));
  return narrow_with_sticky_bit(m, m.add(product, convert<double>(m, c)));
};

}  // namespace gcn::emu::lane
