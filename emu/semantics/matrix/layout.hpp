// Which lane holds each element of the matrices of a matrix instruction, and where in that lane.
#pragma once

#include "isa/codec/instruction.hpp"

namespace gcn::emu {

/// A lane's elements are packed from bit 0 of its first register upward.
struct ElementPlace {
  unsigned lane = 0;
  unsigned element = 0;

  bool operator==(const ElementPlace&) const = default;
};

/// Of A[index][k] (Slot::src0) or B[k][index] in a block, before cbsz, abid and blgp move anything. In a
/// sparse A, `k` counts the stored elements.
inline ElementPlace place_of_factor(const isa::Instruction& instruction, isa::Slot slot, unsigned block,
                                    unsigned index, unsigned k) {
  const isa::Matrix& matrix = isa::operation(instruction.op).matrix;
  const unsigned per_lane = slot == isa::Slot::src0 ? matrix.a_per_lane() : matrix.b_per_lane();
  // An operand of eight registers is laid out as two of four, each with half of K.
  const unsigned parts = instruction[slot].dwords == 8 ? 2 : 1;
  const unsigned run = per_lane / parts;
  const unsigned runs_per_part = 64 / (matrix.size * matrix.blocks);
  const unsigned group = k / run % runs_per_part, part = k / run / runs_per_part;
  return {index + matrix.size * (block + matrix.blocks * group), k % run + run * part};
}

/// Of C[row][column] and D[row][column] in a block.
inline ElementPlace place_of_result(const isa::Matrix& matrix, unsigned block, unsigned row,
                                    unsigned column) {
  if (matrix.a == isa::Element::f64) {
    if (matrix.size == 4) return {column + 4 * block + 16 * row, 0};
    return {column + 16 * (row % 4), row / 4};
  }
  // Four rows share a lane. These fours, of one block after the other, fill the wave and then start again.
  const unsigned four = (block * matrix.size + row) / 4, fours_per_wave = 64 / matrix.size;
  return {column + matrix.size * (four % fours_per_wave), 4 * (four / fours_per_wave) + row % 4};
}

/// Whether cbsz, abid and blgp do as below. In the others they mean something else.
constexpr bool moves_lanes(const isa::Matrix& matrix) {
  return matrix.a != isa::Element::chosen && matrix.a != isa::Element::f64 && !matrix.sparse;
}

/// The block whose A `block` uses: abid picks it in each group of 2^cbsz.
constexpr unsigned broadcast_block(const isa::Matrix& matrix, const isa::Instruction& instruction,
                                   unsigned block) {
  const unsigned in_group = ((1U << instruction.cbsz) - 1) & (matrix.blocks - 1U);
  return (block & ~in_group) | (instruction.abid & in_group);
}

/// The lane that gives what `lane` would have given of B.
constexpr unsigned swizzled_lane(unsigned blgp, unsigned lane) {
  switch (blgp) {
    case 0: return lane;
    case 1: return lane % 32;
    case 2: return 32 + lane % 32;
    case 3: return (lane + 16) % 64;
    default: return lane % 16 + 16 * (blgp - 4);
  }
}

}  // namespace gcn::emu
