// Floats of 16 bits and fewer: bf16, and the 8-, 6- and 4-bit formats of the matrix cores.
#pragma once

#include <cstdint>

namespace gcn {

struct NarrowFloat {
  enum class Specials : uint8_t {
    ieee,           // The highest exponent holds the infinities and the NaNs.
    one_nan,        // All ones is NaN, with either sign. No infinity.
    unsigned_zero,  // The bits of -0 are the one NaN. No infinity.
    none,
  };

  uint8_t exponent_bits;
  uint8_t fraction_bits;
  uint8_t bias;
  Specials specials;

  constexpr unsigned width() const { return 1U + exponent_bits + fraction_bits; }
  constexpr int lowest_exponent() const { return 1 - bias; }

  // Exact. It ignores the bits above its width.
  double decode(uint32_t bits) const;
  // Rounds to nearest even. What is too large becomes infinite, or else NaN; if it `saturates` or the
  // format has neither, the largest number.
  uint32_t encode(double value, bool saturates = false) const;
  // The same, but it adds `random` / 2^32 of the last place and then cuts toward zero.
  uint32_t encode_stochastically(double value, uint32_t random, bool saturates) const;
};

inline constexpr NarrowFloat kF16{5, 10, 15, NarrowFloat::Specials::ieee};
inline constexpr NarrowFloat kBf16{8, 7, 127, NarrowFloat::Specials::ieee};
inline constexpr NarrowFloat kFp8Ocp{4, 3, 7, NarrowFloat::Specials::one_nan};
inline constexpr NarrowFloat kBf8Ocp{5, 2, 15, NarrowFloat::Specials::ieee};
inline constexpr NarrowFloat kFp8Fnuz{4, 3, 8, NarrowFloat::Specials::unsigned_zero};
inline constexpr NarrowFloat kBf8Fnuz{5, 2, 16, NarrowFloat::Specials::unsigned_zero};
inline constexpr NarrowFloat kFp6{2, 3, 1, NarrowFloat::Specials::none};
inline constexpr NarrowFloat kBf6{3, 2, 3, NarrowFloat::Specials::none};
inline constexpr NarrowFloat kFp4{2, 1, 1, NarrowFloat::Specials::none};

}  // namespace gcn
