// Floats of 16, 11 or 10 bits in buffers and images: five of exponent, and a sign only in the first.
// They have no branch, so that loops over them vectorise.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace gcn::emu {

class SmallFloat {
 public:
  constexpr explicit SmallFloat(unsigned width)
      : mantissa_bits_(width == 16 ? 10 : width - 5), sign_(width == 16 ? 0x8000 : 0) {}

  /// Gives the bits of an f32. It ignores the bits above its width.
  uint32_t widen(uint32_t bits) const {
    const uint32_t size = (bits & ((32U << mantissa_bits_) - 1)) << dropped_bits();
    const uint32_t normal = size + (size >= 31U << 23 ? 2 * kRebias : kRebias);
    const float denormal = std::bit_cast<float>(size | kLowestNormal) - std::bit_cast<float>(kLowestNormal);
    const uint32_t is_denormal = size < 1U << 23 ? UINT32_MAX : 0;
    return (bits & sign_) << 16 | (std::bit_cast<uint32_t>(denormal) & is_denormal) | (normal & ~is_denormal);
  }

  /// Takes the bits of an f32, and rounds to nearest even. Without a sign, negative numbers give 0.
  uint32_t narrow(uint32_t bits) const {
    const uint32_t size = bits & 0x7fff'ffff, dropped = dropped_bits(), infinity = 31U << mantissa_bits_;
    const uint32_t normal = (size - kRebias + (1U << (dropped - 1)) - 1 + (size >> dropped & 1)) >> dropped;
    // This number's last place is that of a denormal, so adding it rounds.
    const uint32_t anchor = kLowestNormal + (dropped << 23);
    const uint32_t denormal =
        std::bit_cast<uint32_t>(std::bit_cast<float>(size) + std::bit_cast<float>(anchor)) - anchor;
    const uint32_t number = size < kLowestNormal ? denormal : std::min(normal, infinity);
    const uint32_t lacks_sign = sign_ == 0 ? 0x8000'0000 : 0;
    const uint32_t nan = infinity | 1U << (mantissa_bits_ - 1);
    return (bits >> 16 & sign_) | (size > 0x7f80'0000 ? nan : (bits & lacks_sign) != 0 ? 0 : number);
  }

 private:
  /// In an f32's exponent field.
  static constexpr uint32_t kRebias = (127 - 15) << 23;
  static constexpr uint32_t kLowestNormal = kRebias + (1 << 23);

  uint32_t dropped_bits() const { return 23 - mantissa_bits_; }

  uint32_t mantissa_bits_;
  uint32_t sign_;
};

inline constexpr SmallFloat kStoredHalf(16);

}  // namespace gcn::emu
