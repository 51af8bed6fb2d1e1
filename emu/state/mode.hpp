#pragma once

#include <cstdint>

namespace gcn::emu {

enum class Rounding : uint8_t { nearest_even, up, down, toward_zero };

/// The settings of MODE that exist twice: once for f32, and once for f64 and f16.
struct FloatMode {
  Rounding rounding = Rounding::nearest_even;
  bool flush_inputs = false;
  bool flush_outputs = false;

  bool operator==(const FloatMode&) const = default;
};

/// The MODE hardware register.
struct Mode {
  static constexpr uint32_t kDx10Clamp = 1U << 8;
  static constexpr uint32_t kIeee = 1U << 9;
  static constexpr uint32_t kFp16Overflow = 1U << 23;
  static constexpr uint32_t kGprIndexing = 1U << 27;
  static constexpr uint32_t kSkipVector = 1U << 28;

  uint32_t bits = 0;

  constexpr bool has(uint32_t flags) const { return (bits & flags) != 0; }
  constexpr FloatMode f32() const { return float_mode(bits); }
  constexpr FloatMode f64_f16() const { return float_mode(bits >> 2); }

  bool operator==(const Mode&) const = default;

 private:
  static constexpr FloatMode float_mode(uint32_t fields) {
    return {static_cast<Rounding>(fields & 3), (fields & 0x10) == 0, (fields & 0x20) == 0};
  }
};

}  // namespace gcn::emu
