// The form in which the sums take A and B: decoded, with neighbouring columns side by side.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace gcn::emu::matrix {

inline constexpr unsigned kStripWidth = 16;

/// The elements for one k of 16 rows of A, or of 16 columns of B. Blocks of 4 share a strip.
template <class Real>
struct alignas(64) Strip {
  std::array<Real, kStripWidth> values;
  /// For add_aligned. Each is at least the lowest normal one of its format.
  std::array<int32_t, kStripWidth> exponents;
};

/// All k of the first 16 rows or columns, then those of the next 16, block after block.
template <class Real>
using Strips = std::array<Strip<Real>, 128>;

/// That of a number that is 0 or not finite.
inline constexpr int32_t kNoExponent = -1000;

/// A tame number is 0, or has an exponent no further from 0 than this. Narrow ones then have exact products
/// in a float, and their grids fit it too, which doubles the columns that a vector holds.
inline constexpr int32_t kFarthestTameExponent = 48;

inline constexpr int32_t kLowestSingleExponent = -126;
inline constexpr int32_t kSpecialExponent = 128;

/// One below the lowest for 0 and denormals, and kSpecialExponent for what is not finite.
inline int32_t exponent_of(float x) {
  return static_cast<int32_t>(std::bit_cast<uint32_t>(x) >> 23 & 0xff) - 127;
}

/// The result must be a normal number.
template <class Real>
Real power_of_two(int32_t exponent) {
  using Bits = std::conditional_t<std::is_same_v<Real, float>, uint32_t, uint64_t>;
  const auto field = static_cast<uint32_t>(exponent + std::numeric_limits<Real>::max_exponent - 1);
  return std::bit_cast<Real>(Bits{field} << (std::numeric_limits<Real>::digits - 1));
}

template <class Real>
bool is_finite(Real x) {
  return std::fabs(x) <= std::numeric_limits<Real>::max();
}

inline float flushed(float x, int32_t lowest_exponent = kLowestSingleExponent) {
  const uint32_t kept = exponent_of(x) < lowest_exponent ? 0x8000'0000 : UINT32_MAX;
  return std::bit_cast<float>(std::bit_cast<uint32_t>(x) & kept);
}

}  // namespace gcn::emu::matrix
