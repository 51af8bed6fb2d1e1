// One machine instruction as plain data, the same for every encoding of its operation.
#pragma once

#include <array>
#include <cstdint>

#include "isa/codec/operation.hpp"
#include "isa/codec/registers.hpp"

namespace gcn::isa {

enum class OperandKind : uint8_t { none, scalar, vgpr, inline_constant, literal, special };

struct Operand {
  OperandKind kind = OperandKind::none;
  Type type = Type::none;
  uint8_t dwords = 0;
  bool neg = false;  // In packed operations: of the low half.
  bool abs = false;
  bool sext = false;
  // scalar and vgpr: the first register, numbered as in registers.hpp.
  // inline_constant and special: the operand code.
  uint16_t index = 0;
  uint32_t literal = 0;

  constexpr explicit operator bool() const { return kind != OperandKind::none; }
  constexpr bool is_scalar() const { return kind == OperandKind::scalar; }
  // Any vector register, an AGPR too.
  constexpr bool is_vgpr() const { return kind == OperandKind::vgpr; }
  constexpr bool is_agpr() const { return is_vgpr() && index >= kFirstAgpr; }
  constexpr bool is_register() const { return is_scalar() || is_vgpr(); }
  constexpr bool is_constant() const {
    return kind == OperandKind::inline_constant || kind == OperandKind::literal;
  }
  constexpr bool is(Special which) const { return kind == OperandKind::special && special() == which; }
  constexpr Special special() const { return static_cast<Special>(index); }
  bool operator==(const Operand&) const = default;
};

// The bits that an inline constant or a literal supplies to an operand of its type, before neg and abs.
// Types of up to 32 bits get the whole dword, zero-extended; a 16-bit type uses its low half.
uint64_t constant_value(const Operand& operand);

enum class OutputModifier : uint8_t { none, mul2, mul4, div2 };
enum class Select : uint8_t { byte0, byte1, byte2, byte3, word0, word1, dword };
enum class Unused : uint8_t { pad, sext, preserve };

struct Sdwa {
  Select dst_sel = Select::dword;
  Unused dst_unused = Unused::preserve;
  std::array<Select, 2> src_sel = {Select::dword, Select::dword};
};

struct Dpp {
  uint16_t control = 0;
  uint8_t row_mask = 0xf;
  uint8_t bank_mask = 0xf;
  bool bound_ctrl = false;
};

struct Interpolation {
  uint8_t attribute = 0;
  uint8_t channel = 0;
  bool high = false;
};

struct Export {
  uint8_t target = 0;
  bool compressed = false;
  bool done = false;
  bool valid_mask = false;
};

// Operands that the short encodings imply are filled in: VCC as a compare's result, a carry or
// v_cndmask_b32's selector, and the constants of v_madak, v_madmk and SOPK as literal sources.
struct Instruction {
  Op op{};
  Encoding encoding = Encoding::none;
  uint8_t size = 0;  // In bytes, with the literal.

  // The result, in VGPRs or scalar registers; what a load or a returning atomic gives.
  Operand dst;
  // The lane mask that a vector instruction writes: a compare's result, a carry, v_div_scale's flag.
  Operand sdst;
  // A carry-in or a selector is src[2]. An accumulator is not a source: see Implicit::dst.
  // Interpolation has the coordinate, or v_interp_mov_f32's parameter as a literal, in src[0], and
  // its further operand in src[2].
  std::array<Operand, 3> src;
  // VGPRs; none for `off`. Also the value that ds_swizzle_b32 moves. For images, the encoding does not
  // say how many registers follow the first: `dwords` is the least that the operation needs.
  Operand address;
  // What a store or an atomic sends. DS uses two, an export four, all others one.
  std::array<Operand, 4> data;
  // Scalar: a descriptor, the base address of a scalar load, or the saddr of global_* and scratch_*.
  Operand base;
  Operand soffset;
  Operand sampler;
  // Of v_mfma_scale_*. Bits 0 and 1 of op_sel and op_sel_hi choose their bytes.
  std::array<Operand, 2> scale;

  // Memory.
  int64_t offset = 0;   // In bytes, on every generation. Also ds_swizzle_b32's pattern.
  uint8_t offset0 = 0;  // Two-address DS operations have these instead.
  uint8_t offset1 = 0;
  bool offset_and_soffset = false;  // SMEM on gfx9: the encoding that has both, even if the offset is 0.
  bool gds = false;
  bool glc = false;  // From gfx942 on, vector instructions call it sc0.
  bool slc = false;  // Called nt there.
  bool sc1 = false;  // Called scc on gfx90a.
  bool tfe = false;  // Widens dst by one dword of status.
  bool lds = false;  // The data goes to or comes from LDS; there is no dst or data.
  bool offen = false;
  bool idxen = false;
  bool addr64 = false;
  uint8_t data_format = 0;  // MTBUF
  uint8_t number_format = 0;

  // Images.
  uint8_t dmask = 0;
  bool unorm = false;
  bool da = false;
  bool r128 = false;
  bool a16 = false;
  bool lwe = false;
  bool d16 = false;

  // Vector ALU. In the masks, bit n is for src[n], and bit 3 of op_sel for dst.
  bool clamp = false;
  OutputModifier omod = OutputModifier::none;
  uint8_t op_sel = 0;
  uint8_t op_sel_hi = 0;
  uint8_t neg_hi = 0;  // Packed operations only: v_mad_mix* and v_fma_mix* have Operand::abs instead.
  Sdwa sdwa;           // If the encoding is sdwa.
  Dpp dpp;             // If the encoding is dpp.
  Interpolation interpolation;
  uint8_t truth_table = 0;      // v_bitop3_*
  bool fetch_inactive = false;  // v_permlane*, which also have dpp.bound_ctrl.

  // Matrix instructions. With Element::chosen, cbsz is A's format and blgp is B's. For f64 from gfx942 on,
  // the bits of blgp negate A, B and C.
  uint8_t cbsz = 0;
  uint8_t abid = 0;
  uint8_t blgp = 0;

  Export exp;
  // See Operation::immediate, and immediates.hpp for its fields.
  uint16_t immediate = 0;

  constexpr const Operand& operator[](Slot slot) const { return operand_in(*this, slot); }
  constexpr Operand& operator[](Slot slot) { return operand_in(*this, slot); }

 private:
  template <class Self>
  static constexpr auto operand_in(Self& self, Slot slot) -> decltype((self.dst)) {
    switch (slot) {
      case Slot::dst: return self.dst;
      case Slot::sdst: return self.sdst;
      case Slot::src0: return self.src[0];
      case Slot::src1: return self.src[1];
      case Slot::src2: return self.src[2];
      case Slot::address: return self.address;
      case Slot::data0: return self.data[0];
      case Slot::data1: return self.data[1];
      case Slot::data2: return self.data[2];
      case Slot::data3: return self.data[3];
      case Slot::base: return self.base;
      case Slot::soffset: return self.soffset;
      case Slot::scale_a: return self.scale[0];
      case Slot::scale_b: return self.scale[1];
      default: return self.sampler;
    }
  }
};

inline constexpr unsigned kMostInstructionWords = 4;

// The format of a matrix instruction's A (Slot::src0) or B. A reserved choice counts as fp8.
inline Element element_of(const Instruction& instruction, Slot slot) {
  const Matrix& matrix = operation(instruction.op).matrix;
  if (matrix.a != Element::chosen) return slot == Slot::src0 ? matrix.a : matrix.b;
  const auto chosen = static_cast<Element>(slot == Slot::src0 ? instruction.cbsz : instruction.blgp);
  return chosen <= Element::fp4 ? chosen : Element::fp8;
}

// Where an instruction at `address` goes, if its immediate is a branch.
constexpr uint64_t branch_target(const Instruction& instruction, uint64_t address) {
  return address + 4 + 4 * static_cast<int64_t>(static_cast<int16_t>(instruction.immediate));
}

}  // namespace gcn::isa
