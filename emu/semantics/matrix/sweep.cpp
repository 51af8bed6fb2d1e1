#include "emu/semantics/matrix/sweep.hpp"

namespace gcn::emu::matrix {

Sweep::Sweep(const isa::Instruction& instruction, const StepSettings& settings)
    : simd_(settings.simd), indices_(instruction.src[2], settings) {
  const isa::Matrix& matrix = isa::operation(instruction.op).matrix;
  size_ = matrix.size;
  depth_ = matrix.sparse ? matrix.depth / 2 : matrix.depth;
  const auto offset_of = [&](unsigned block, unsigned row, unsigned column) {
    const auto [lane, element] = place_of_result(matrix, block, row, column);
    return element * kWaveSize + lane;
  };
  row_stride_ = offset_of(0, 1, 0);
  for (unsigned block = 0; block < matrix.blocks; ++block) {
    const unsigned block_of_a = moves_lanes(matrix) ? broadcast_block(matrix, instruction, block) : block;
    for (unsigned row = 0; row < size_; row += kTileRows) {
      for (unsigned column = 0; column < size_; column += kStripWidth) {
        const unsigned in_a = block_of_a * size_ + row, in_b = block * size_ + column;
        tiles_.push_back({.first_result = offset_of(block, row, column),
                          .a_strip = in_a / kStripWidth * depth_,
                          .first_row = in_a % kStripWidth,
                          .b_strip = in_b / kStripWidth * matrix.depth,
                          .first_column = in_b % kStripWidth,
                          .row_number = row});
      }
    }
  }
  if (!matrix.sparse) return;
  // A set has two bits for each stored element of a lane. abid picks one of the sets in the register.
  const unsigned set = instruction.cbsz == 0 ? instruction.abid * 2 * matrix.a_per_lane() % 32 : 0;
  for (unsigned k = 0; k < depth_; ++k) {
    const ElementPlace place = place_of_factor(instruction, isa::Slot::src0, 0, 0, k);
    index_places_.push_back({place.lane, set + 2 * place.element});
  }
}

}  // namespace gcn::emu::matrix
