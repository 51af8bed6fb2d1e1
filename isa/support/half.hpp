// IEEE binary16, for numbers that users type and read.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace gcn {

inline constexpr uint16_t kHalfSign = 0x8000;
inline constexpr uint16_t kHalfInfinity = 0x7c00;

// Rounds to nearest even; what is too large becomes infinite.
inline uint16_t to_half(double value) {
  const uint16_t sign = std::signbit(value) ? kHalfSign : 0;
  const double magnitude = std::abs(value);
  if (std::isnan(value)) return sign | kHalfInfinity | 0x200;
  if (magnitude >= 0x1p16) return sign | kHalfInfinity;
  const int exponent = std::max(std::ilogb(magnitude), -14);
  const double scaled = std::ldexp(magnitude, 10 - exponent);
  // The leading bit, and a carry out of the mantissa, add to the exponent.
  return sign | (((exponent + 14) << 10) + static_cast<int>(scaled - std::remainder(scaled, 1.0)));
}

inline double from_half(uint16_t bits) {
  const int exponent = (bits & kHalfInfinity) >> 10;
  const int mantissa = bits & 0x3ff;
  const double magnitude = exponent == 31  ? (mantissa == 0 ? INFINITY : NAN)
                           : exponent == 0 ? std::ldexp(mantissa, -24)
                                           : std::ldexp(mantissa + 0x400, exponent - 25);
  return (bits & kHalfSign) != 0 ? -magnitude : magnitude;
}

}  // namespace gcn
