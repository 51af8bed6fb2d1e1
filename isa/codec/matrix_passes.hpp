// How long a matrix instruction takes.
#pragma once

#include "isa/codec/instruction.hpp"
#include "isa/codec/target.hpp"

namespace gcn::isa {

// In passes of four clocks. Wait states follow from it.
inline unsigned matrix_passes(const Target& target, const Instruction& instruction) {
  const Matrix& matrix = operation(instruction.op).matrix;
  if (matrix.a == Element::f64)
    return matrix.size == 4 ? 4 : target.generation >= Generation::gfx950 ? 16 : 8;
  const unsigned passes = matrix.size / 2;
  if (target.generation < Generation::gfx942 || matrix.blocks > 1 || matrix.a == Element::f32) return passes;
  const bool has_bytes =
      bits_of(element_of(instruction, Slot::src0)) == 8 || bits_of(element_of(instruction, Slot::src1)) == 8;
  return matrix.a == Element::chosen && has_bytes ? passes : passes / 2;
}

}  // namespace gcn::isa
