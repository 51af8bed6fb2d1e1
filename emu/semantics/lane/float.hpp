// Generic operations on f32 and f64, composed from the primitives.
#pragma once

#include <cstdint>
#include <type_traits>

#include "emu/semantics/lane/generic.hpp"
#include "emu/semantics/lane/integer.hpp"

namespace gcn::emu::lane {

/// The format of a float value, plain or recorded.
template <class Value>
using Format = FormatOf<Plain<Value>>;

inline constexpr uint32_t kKeepF32Denormals = 0x30;
inline constexpr uint32_t kKeepAllDenormals = 0xf0;

/// The arithmetic of the operations that flush f32 denormals, or keep all denormals, whatever MODE says.
auto flushing(auto& m) { return m.with_mode(Mode{m.mode().bits & ~kKeepF32Denormals}); }
auto preserving(auto& m) { return m.with_mode(Mode{m.mode().bits | kKeepAllDenormals}); }

template <class Value>
FloatMode float_mode(auto& m) {
  return std::is_same_v<Plain<Value>, float> ? m.mode().f32() : m.mode().f64_f16();
}

template <class V>
auto bits_of(auto& m, V x) {
  return as<typename Format<V>::Bits>(m, x);
}
template <class V>
V magnitude(auto& m, V x) {
  return as<Plain<V>>(m, bits_of(m, x) & Format<V>::kMagnitude);
}
template <class V>
auto sign_bit(auto& m, V x) {
  return bits_of(m, x) & Format<V>::kSign;
}
template <class V>
auto flip_sign(auto& m, V x, auto sign) {
  return as<Plain<V>>(m, bits_of(m, x) ^ sign);
}
template <class V>
V quieted(auto& m, V nan) {
  return as<Plain<V>>(m, bits_of(m, nan) | Format<V>::kQuiet);
}
/// The biased field, as an int32_t.
template <class V>
auto exponent_field(auto& m, V x) {
  return convert<int32_t>(m, m.shift_right(bits_of(m, x) & Format<V>::kInfinity, Format<V>::kMantissaBits));
}
/// It means nothing unless the int32_t exponent is that of a normal number.
template <class F>
auto two_to_the(auto& m, auto exponent) {
  const auto field =
      convert<typename Format<F>::Bits>(m, as<uint32_t>(m, exponent) + uint32_t{Format<F>::kBias});
  return as<F>(m, m.shift_left(field, Format<F>::kMantissaBits));
}

auto is_nan(auto& m, auto x) { return m.unordered(x, x); }
/// A flushed denormal counts.
template <class V>
auto is_zero(auto& m, V x) {
  return m.equal(x, Plain<V>{0});
}
/// For shortcuts, since some data are full of zeros.
template <class V>
auto is_rare_zero(auto& m, V x) {
  return m.rare_case((bits_of(m, x) & Format<V>::kMagnitude) == typename Format<V>::Bits{0});
}
template <class V>
auto is_infinite(auto& m, V x) {
  return m.equal(magnitude(m, x), kInfinity<Plain<V>>);
}
template <class V>
auto is_finite(auto& m, V x) {
  return (bits_of(m, x) & Format<V>::kInfinity) != Format<V>::kInfinity;
}
template <class V>
auto is_zero_or_denormal(auto& m, V x) {
  return (bits_of(m, x) & Format<V>::kInfinity) == typename Format<V>::Bits{0};
}
/// Whether the exponent is from `-limit` to `limit`.
template <class V>
auto has_exponent_within(auto& m, V x, int32_t limit) {
  // The field stays in its place in the top dword, which saves a shift.
  constexpr uint32_t kLowerBits = 8 * sizeof(Plain<V>) - 32, kUnit = Format<V>::kSmallestNormal >> kLowerBits;
  const auto top = convert<uint32_t>(m, m.shift_right(bits_of(m, x), kLowerBits)) & Binary32::kMagnitude;
  return top - static_cast<uint32_t>(Format<V>::kBias - limit) * kUnit <
         static_cast<uint32_t>(2 * limit + 1) * kUnit;
}
/// But for those of the highest exponent, which no caller minds.
template <class V>
auto is_normal_or_zero(auto& m, V x) {
  return either(has_exponent_within(m, x, Format<V>::kBias - 1), is_rare_zero(m, x));
}
template <class V>
auto is_signalling(auto& m, V x) {
  return both(is_nan(m, x), (bits_of(m, x) & Format<V>::kQuiet) != Format<V>::kQuiet);
}

template <class V>
V flush_if(auto& m, bool flush, V x) {
  if (!flush) return x;
  return m.select(is_zero_or_denormal(m, x), as<Plain<V>>(m, sign_bit(m, x)), x);
}

inline constexpr auto kFloatAdd = [](auto& m, auto a, auto b) { return m.add(a, b); };
inline constexpr auto kFloatSubtract = [](auto& m, auto a, auto b) { return m.subtract(a, b); };
inline constexpr auto kFloatMultiply = [](auto& m, auto a, auto b) { return m.multiply(a, b); };
inline constexpr auto kFma = [](auto& m, auto a, auto b, auto c) { return m.fma(a, b, c); };
inline constexpr auto kFloor = [](auto& m, auto a) { return m.floor(a); };
inline constexpr auto kCeil = [](auto& m, auto a) { return m.ceil(a); };
inline constexpr auto kTrunc = [](auto& m, auto a) { return m.trunc(a); };
inline constexpr auto kRoundEven = [](auto& m, auto a) { return m.round_even(a); };

/// Rounds twice, and knows no denormals.
inline constexpr auto kMad = [](auto& m, auto a, auto b, auto c) {
  auto flushed = flushing(m);
  return flushed.add(flushed.multiply(a, b), c);
};

/// Zero times anything is +0, as in Direct3D 9.
inline constexpr auto kLegacyMultiply = [](auto& m, auto a, auto b) {
  return m.select(either(is_zero(m, a), is_zero(m, b)), 0.0F, m.multiply(a, b));
};

/// For numbers, with -0 below +0; either answer for equal ones. They sort as integers do, unless both are
/// negative.
template <class V>
auto is_below(auto& m, V a, V b) {
  using Signed = std::make_signed_t<typename Format<V>::Bits>;
  const auto x = as<Signed>(m, a), y = as<Signed>(m, b);
  return (x < y) != ((x & y) < Signed{0});
}

/// What min and max share. A quiet NaN loses to anything; in IEEE mode a signalling one wins.
template <class V>
V choose_number(auto& m, V a, V b, auto prefer_a) {
  const V number = m.select(either(is_nan(m, b), prefer_a), a, b);
  V result = m.select(is_nan(m, a), b, number);
  if (m.mode().has(Mode::kIeee)) {
    result = m.select(is_signalling(m, b), quieted(m, b), result);
    result = m.select(is_signalling(m, a), quieted(m, a), result);
  }
  result = m.shortcut(!m.unordered(a, b), m.select(prefer_a, a, b), result);
  const FloatMode mode = float_mode<V>(m);
  return flush_if(m, m.facts().min_max_flush_denormals && (mode.flush_inputs || mode.flush_outputs), result);
}

inline constexpr auto kFloatMin = [](auto& m, auto a, auto b) {
  return choose_number(m, a, b, is_below(m, a, b));
};
inline constexpr auto kFloatMax = [](auto& m, auto a, auto b) {
  return choose_number(m, a, b, is_below(m, b, a));
};
inline constexpr auto kFloatMedian = [](auto& m, auto a, auto b, auto c) {
  const auto lower = kFloatMin(m, a, b);
  const auto median = kFloatMax(m, lower, kFloatMin(m, kFloatMax(m, a, b), c));
  return m.select(either(m.unordered(a, b), is_nan(m, c)), kFloatMin(m, lower, c), median);
};

/// Only on gfx6 can a tiny negative number give 1.
inline constexpr auto kFract = [](auto& m, auto a) {
  using F = Plain<decltype(a)>;
  constexpr F kBelowOne = float_from_bits<F>(Format<F>::kOne - 1);
  const auto difference = m.subtract(a, m.floor(a));
  const auto fraction = m.select(is_zero(m, difference), magnitude(m, difference), difference);
  if (m.facts().has_fract_bug) return fraction;
  return m.select(m.less(kBelowOne, fraction), kBelowOne, fraction);
};

/// Takes up to three factors. The steps down stop early enough that only the last one can round.
inline constexpr auto kLdexp = [](auto& m, auto x, auto exponent) {
  using F = Plain<decltype(x)>;
  constexpr int32_t kHighest = Format<F>::kBias;
  constexpr int32_t kLowest = 1 - kHighest;
  constexpr int32_t kStepDown = kLowest + static_cast<int32_t>(Format<F>::kMantissaBits) + 1;
  auto exact = preserving(m);
  auto scaled = flush_if(m, float_mode<F>(m).flush_inputs, x);
  const auto is_usual =
      as<uint32_t>(m, exponent) - static_cast<uint32_t>(kLowest) <= uint32_t{kHighest - kLowest};
  const auto at_once = exact.multiply(scaled, two_to_the<F>(m, exponent));
  const auto take_step = [&] {
    const auto step = m.select(exponent > kHighest, kHighest, m.select(exponent < kLowest, kStepDown, 0));
    scaled = exact.multiply(scaled, two_to_the<F>(m, step));
    exponent = exponent - step;
  };
  take_step();
  take_step();
  const auto last = two_to_the<F>(m, clamp_between(m, exponent, kLowest, kHighest));
  return flush_if(m, float_mode<F>(m).flush_outputs,
                  m.shortcut(is_usual, at_once, exact.multiply(scaled, last)));
};

/// Multiplying by 2^kMantissaBits makes any denormal normal.
template <class V>
V normalised(auto& m, V x) {
  constexpr auto kScale = power_of_two<Plain<V>>(Format<V>::kMantissaBits);
  return m.select(is_zero_or_denormal(m, x), m.multiply(x, kScale), x);
}

inline constexpr auto kFrexpMantissa = [](auto& m, auto a) {
  using F = Plain<decltype(a)>;
  constexpr auto kHalf = Format<F>::kOne - Format<F>::kSmallestNormal;
  const auto x = normalised(m, a);
  const auto mantissa = as<F>(m, (bits_of(m, x) & ~Format<F>::kInfinity) | kHalf);
  auto special = m.select(is_nan(m, a), quieted(m, a), a);
  if (m.facts().has_frexp_bug) special = m.subtract(a, a);
  return m.shortcut(is_normal_or_zero(m, a),
                    as<F>(m, (bits_of(m, a) & ~Format<F>::kInfinity) |
                                 m.select(is_rare_zero(m, a), decltype(kHalf){0}, kHalf)),
                    m.select(is_finite(m, a), m.select(is_zero(m, x), x, mantissa), special));
};

inline constexpr auto kFrexpExponent = [](auto& m, auto a) {
  using F = Plain<decltype(a)>;
  const auto scaled_by = m.select(is_zero_or_denormal(m, a), int32_t{Format<F>::kMantissaBits}, 0);
  const auto exponent = exponent_field(m, normalised(m, a)) - scaled_by - (Format<F>::kBias - 1);
  const int32_t special = m.facts().has_frexp_bug ? -1 : 0;
  return m.shortcut(is_normal_or_zero(m, a),
                    m.select(is_rare_zero(m, a), 0, exponent_field(m, a) - (Format<F>::kBias - 1)),
                    m.select(is_finite(m, a), m.select(is_zero(m, a), 0, exponent), special));
};

/// Truncates and saturates. NaN gives 0.
inline constexpr auto kFloatToInt = [](auto& m, auto a) {
  using F = Plain<decltype(a)>;
  const auto fits = m.less(magnitude(m, a), power_of_two<F>(31));
  const auto limit = m.select(m.less(a, F{0}), INT32_MIN, m.select(is_nan(m, a), 0, INT32_MAX));
  return m.select(fits, convert<int32_t>(m, m.select(fits, a, F{0})), limit);
};

inline constexpr auto kFloatToUnsigned = [](auto& m, auto a) {
  using F = Plain<decltype(a)>;
  constexpr F kTopBit = power_of_two<F>(31);
  const auto too_large = m.less_equal(kTopBit + kTopBit, a);
  const auto x = m.select(both(m.less_equal(F{1}, a), !too_large), a, F{0});
  const auto has_top_bit = m.less_equal(kTopBit, x);
  const auto low = as<uint32_t>(m, convert<int32_t>(m, x - m.select(has_top_bit, kTopBit, F{0})));
  return m.select(too_large, UINT32_MAX, low | m.select(has_top_bit, 0x80000000U, 0U));
};

/// Both halves convert exactly, so only their sum rounds.
template <class F>
inline constexpr auto kUnsignedToFloat = [](auto& m, auto a) {
  const auto high = convert<F>(m, as<int32_t>(m, (a ^ 0x80000000U) & 0xffff0000U)) + power_of_two<F>(31);
  // Zero comes out as -0 when the host rounds down.
  return magnitude(m, high + convert<F>(m, as<int32_t>(m, a & 0xffffU)));
};

/// Whether omod has any effect.
inline bool scales_output(Mode mode, FloatMode of_result) {
  return !mode.has(Mode::kIeee) && of_result.flush_outputs;
}

/// omod, with its factor as an operand.
inline constexpr auto kScaleOutput = [](auto& m, auto x, auto factor) {
  if (!scales_output(m.mode(), float_mode<decltype(x)>(m))) return x;
  const auto scaled = m.multiply(x, factor);
  return m.select(is_zero(m, scaled), Plain<decltype(x)>{0}, scaled);
};

inline constexpr auto kClampOutput = [](auto& m, auto x) {
  using F = Plain<decltype(x)>;
  auto exact = preserving(m);
  const auto clamped = m.select(exact.less(F{0}, x), m.select(exact.less(x, F{1}), x, F{1}), F{0});
  if (m.mode().has(Mode::kDx10Clamp)) return clamped;
  return m.select(is_nan(m, x), x, clamped);
};

}  // namespace gcn::emu::lane
