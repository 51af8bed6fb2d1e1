// The shape of a matrix instruction: D = A * B + C, for each of its blocks.
#pragma once

#include <cstdint>

namespace gcn::isa {

// The first five are in the order in which cbsz and blgp choose them. `chosen` leaves it to those fields.
enum class Element : uint8_t { fp8, bf8, fp6, bf6, fp4, i8, f16, bf16, xf32, f32, f64, chosen };

constexpr unsigned bits_of(Element element) {
  switch (element) {
    case Element::fp4: return 4;
    case Element::fp6:
    case Element::bf6: return 6;
    case Element::f16:
    case Element::bf16: return 16;
    case Element::xf32:
    case Element::f32: return 32;
    case Element::f64: return 64;
    default: return 8;
  }
}

// The type of the elements of C and D is that of the operation's destination.
struct Matrix {
  uint8_t size = 0;   // M and N: D is size by size. 0 if the operation is no matrix product.
  uint8_t depth = 0;  // K: A is size by depth, and B depth by size.
  uint8_t blocks = 1;
  Element a = Element::f32;
  Element b = Element::f32;
  // A holds two of each four elements, and src2 says which. D is also C.
  bool sparse = false;

  constexpr explicit operator bool() const { return size != 0; }
  // How many elements each of the 64 lanes holds.
  constexpr unsigned a_per_lane() const { return b_per_lane() / (sparse ? 2 : 1); }
  constexpr unsigned b_per_lane() const { return size * depth * blocks / 64; }
  constexpr unsigned d_per_lane() const { return size * size * blocks / 64; }
};

}  // namespace gcn::isa
