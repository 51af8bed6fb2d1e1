// The bit layouts of the three IEEE 754 formats.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace gcn::emu::lane {

template <class BitsType, unsigned ExponentBits, unsigned MantissaBits>
struct FloatFormat {
  using Bits = BitsType;

  static constexpr uint32_t kMantissaBits = MantissaBits;
  static constexpr int32_t kBias = (1 << (ExponentBits - 1)) - 1;
  static constexpr Bits kSign = Bits{1} << (ExponentBits + MantissaBits);
  static constexpr Bits kMagnitude = kSign - 1;
  static constexpr Bits kSmallestNormal = Bits{1} << MantissaBits;
  static constexpr Bits kMantissa = kSmallestNormal - 1;
  /// Also the mask of the exponent field.
  static constexpr Bits kInfinity = kSign - kSmallestNormal;
  static constexpr Bits kQuiet = kSmallestNormal / 2;
  /// What an invalid operation gives.
  static constexpr Bits kInvalid = kSign | kInfinity | kQuiet;
  static constexpr Bits kOne = Bits{kBias} << MantissaBits;
};

/// An f16 travels in the low half of a dword.
using Binary16 = FloatFormat<uint32_t, 5, 10>;
using Binary32 = FloatFormat<uint32_t, 8, 23>;
using Binary64 = FloatFormat<uint64_t, 11, 52>;

template <class Float>
using FormatOf = std::conditional_t<std::is_same_v<Float, float>, Binary32, Binary64>;

template <class Float>
constexpr Float float_from_bits(typename FormatOf<Float>::Bits bits) {
  return std::bit_cast<Float>(bits);
}

/// The exponent must be that of a normal number.
template <class Float>
constexpr Float power_of_two(int exponent) {
  using Format = FormatOf<Float>;
  return float_from_bits<Float>(static_cast<typename Format::Bits>(exponent + Format::kBias)
                                << Format::kMantissaBits);
}

template <class Float>
inline constexpr Float kInfinity = float_from_bits<Float>(FormatOf<Float>::kInfinity);
template <class Float>
inline constexpr Float kInvalid = float_from_bits<Float>(FormatOf<Float>::kInvalid);

}  // namespace gcn::emu::lane
