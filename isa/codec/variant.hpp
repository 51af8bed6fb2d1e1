// One operation in one encoding on one chip: what may be written, and in which order.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "isa/codec/instruction.hpp"
#include "isa/codec/modifier.hpp"
#include "isa/codec/target.hpp"

namespace gcn::isa {

// What an operand may be.
struct Accepts {
  bool vgpr : 1 = false;
  bool agpr : 1 = false;
  bool scalar : 1 = false;  // Any scalar register but M0 and EXEC.
  bool m0 : 1 = false;
  bool exec : 1 = false;
  bool vcc : 1 = false;  // Alone, where the encoding has no field for the operand.
  bool special : 1 = false;
  bool lds_direct : 1 = false;
  bool inline_constant : 1 = false;
  bool literal : 1 = false;
  bool off : 1 = false;
  bool neg : 1 = false;
  bool abs : 1 = false;
  bool sext : 1 = false;
};

// One of the things between an instruction's commas.
struct Parameter {
  enum class Kind : uint8_t {
    operand,
    immediate,      // Instruction::immediate
    scalar_offset,  // Instruction::offset, or the operand `soffset`
    attribute,      // attr0.x
    interpolant,    // p10, p20 or p0
    export_target,
  };

  Kind kind = Kind::operand;
  Slot slot = Slot::dst;
  Accepts accepts;
};

struct Variant {
  const Operation* operation = nullptr;
  Encoding encoding = Encoding::none;
  uint16_t opcode = 0;
  uint8_t parameter_count = 0;
  std::array<Parameter, 6> parameter_storage;
  ModifierSet modifiers;
  std::string_view suffix;  // What LLVM prints after the mnemonic: "_e32", "_sdwa", or nothing.

  std::span<const Parameter> parameters() const { return {parameter_storage.data(), parameter_count}; }
};

// Whether the operation has this encoding on the chip, as its own or as one derived from it.
bool has_encoding(const Target& target, const Operation& operation, Encoding encoding);
Variant make_variant(const Target& target, const Operation& operation, Encoding encoding);

// An instruction with no operands yet, and every modifier as it is when not written.
Instruction blank_instruction(const Variant& variant);

// How many registers a slot has, given the instruction's modifiers; 0 if they leave it out.
unsigned operand_dwords(const Target& target, const Instruction& instruction, Slot slot);

// The bytes that a scalar load's constant offset counts, in the encoding and in the text.
constexpr unsigned scalar_offset_unit(const Target& target) {
  return target.generation < Generation::gfx8 ? 4 : 1;
}

constexpr unsigned source_count(const Operation& operation) {
  return operation.has(Slot::src0) + operation.has(Slot::src1) + operation.has(Slot::src2);
}
// How many entries op_sel and its kin have, apart from one for the destination.
constexpr unsigned selected_source_count(const Operation& operation) {
  return operation.traits.byte_dst || operation.matrix ? 3 : source_count(operation);
}
// In these, op_sel_hi is all ones unless it is written.
constexpr bool has_high_sources(const Operation& operation) {
  return operation.family == Encoding::vop3p && !operation.traits.mix && !operation.matrix;
}
constexpr bool has_wide_operand(const Operation& operation) {
  return dwords_of(operation.type(Slot::dst)) > 1 || dwords_of(operation.type(Slot::src0)) > 1;
}
constexpr bool immediate_is_source(const Operation& operation) {
  return operation.immediate == Immediate::signed_source || operation.immediate == Immediate::unsigned_source;
}
constexpr Slot source_slot(unsigned index) {
  return static_cast<Slot>(static_cast<unsigned>(Slot::src0) + index);
}
constexpr Slot data_slot(unsigned index) {
  return static_cast<Slot>(static_cast<unsigned>(Slot::data0) + index);
}

constexpr bool is_short_vector(Encoding encoding) {
  return encoding >= Encoding::vop1 && encoding <= Encoding::vintrp;
}
constexpr bool is_flat(Encoding encoding) {
  return encoding >= Encoding::flat && encoding <= Encoding::scratch;
}

}  // namespace gcn::isa
