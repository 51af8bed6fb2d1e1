// bf16, and which format each element type has on a chip.
#pragma once

#include <cstdint>

#include "emu/semantics/lane/float.hpp"
#include "isa/codec/matrix.hpp"
#include "isa/support/narrow_float.hpp"

namespace gcn::emu::lane {

/// For the float elements of up to 16 bits.
constexpr const NarrowFloat& format_of(isa::Element element, isa::AluFacts facts) {
  const bool is_ocp = facts.fp8 == isa::Fp8Kind::ocp;
  switch (element) {
    case isa::Element::fp8: return is_ocp ? kFp8Ocp : kFp8Fnuz;
    case isa::Element::bf8: return is_ocp ? kBf8Ocp : kBf8Fnuz;
    case isa::Element::fp6: return kFp6;
    case isa::Element::bf6: return kBf6;
    case isa::Element::fp4: return kFp4;
    case isa::Element::bf16: return kBf16;
    default: return kF16;
  }
}

/// A bf16 is the upper half of an f32. It travels in the low half of a dword.
inline constexpr auto kWidenBf16 = [](auto& m, auto a) { return as<float>(m, m.shift_left(a, 16U)); };

/// Rounds to nearest even, and quiets a NaN.
inline constexpr auto kNarrowToBf16 = [](auto& m, auto x) {
  const auto bits = bits_of(m, x);
  const auto rounded = bits + 0x7fffU + (m.shift_right(bits, 16U) & 1U);
  return m.shift_right(m.select(is_nan(m, x), bits | Binary32::kQuiet, rounded), 16U);
};

/// One step of the shift register behind v_prng_b32 and stochastic rounding.
inline constexpr auto kNextRandom = [](auto& m, auto a) {
  return m.shift_left(a, 1U) ^ (m.shift_right(a, 31U) * 197U);
};

}  // namespace gcn::emu::lane
