// A packed instruction with two sources has a third bit of op_sel_hi, which the hardware ignores. LLVM sets
// it, and its older releases and AMD's own assembler clear it.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "isa/codec/codec.hpp"

namespace gcn::as {

// While this symbol is 0, the assembler clears the bit. So a listing keeps its bytes, and llvm-mc still reads
// it.
inline constexpr std::string_view kUnusedBitSymbol = ".Lunused_op_sel_hi";
// Of the first word.
inline constexpr uint32_t kUnusedBit = 1U << 14;

inline bool is_packed_encoding(uint32_t first_word) { return first_word >> 23 == 0x1a7; }

inline bool has_unused_bit(const isa::Instruction& instruction) {
  return instruction.encoding == isa::Encoding::vop3p && instruction.src[1] && !instruction.src[2] &&
         instruction.op != isa::Op::v_mfma_ld_scale_b32;
}

}  // namespace gcn::as
