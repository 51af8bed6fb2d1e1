#include <algorithm>

#include "isa/codec/codec.hpp"
#include "isa/codec/constants.hpp"
#include "isa/codec/instruction_set.hpp"
#include "isa/codec/layout.hpp"
#include "isa/codec/scalar_banks.hpp"

namespace gcn::isa {
namespace {

// The encoding side of Layout.
class FieldWriter {
 public:
  FieldWriter(const Target& target, const Variant& variant, const Instruction& source)
      : instruction(source), target_(target), variant_(variant) {}

  uint32_t word(unsigned index) const { return static_cast<uint32_t>(bits_ >> 32 * index); }
  bool has_literal() const { return has_literal_; }

  void value(uint64_t member, Field field) { bits_ |= field.place(member); }
  void split_value(uint8_t member, std::initializer_list<Field> fields) {
    for (const Field field : fields) {
      value(member, field);
      member >>= field.width;
    }
  }
  void fixed(unsigned bits, Field field) { value(bits, field); }
  [[gnu::always_inline]] void modifier(Modifier which, Field field) {
    if (variant_.modifiers.has(which)) value(value_of(instruction, which), field);
  }
  void signed_offset(Field field) { value(instruction.offset, field); }

  void source(Slot slot, Field field) { value(code_of(instruction[slot]), field); }
  void vgpr(Slot slot, Field field) { value(instruction[slot].index, field); }
  void agpr(Slot /*implied*/) {}
  void agpr_if(Slot slot, Field field) { value(instruction[slot].is_agpr(), field); }
  void aligned_scalar(Slot slot, Field field, unsigned alignment) {
    value(code_of(instruction[slot]) / alignment, field);
  }
  void vcc(Slot /*implied*/) {}
  void literal(Slot slot) { append_literal(instruction[slot].literal); }
  void embedded_literal(Slot slot, Field field) { value(instruction[slot].literal, field); }
  void vgpr_or_scalar(Slot slot, Field field, Field is_scalar) {
    source(slot, field);
    value(!instruction[slot].is_vgpr(), is_scalar);
  }
  void scalar_or_vcc(Slot slot, Field field, Field is_named) {
    if (instruction[slot].index == kVcc) return;
    source(slot, field);
    value(true, is_named);
  }
  void scalar_or_off(Slot slot, Field field) {
    if (variant_.operation->has(slot))
      value(instruction[slot] ? code_of(instruction[slot]) : kOffCode, field);
  }
  void vgpr_if_enabled(Slot slot, Field field, Field enabled) {
    vgpr(slot, field);
    value(instruction[slot].is_vgpr(), enabled);
  }

  void dword_offset(const ScalarOffsetFields& fields) {
    const uint64_t dwords = instruction.offset / 4;
    if (instruction.soffset) return source(Slot::soffset, fields.offset);
    if (dwords > fields.offset.mask()) return value(append_literal(dwords), fields.offset);
    value(true, fields.is_constant);
    value(dwords, fields.offset);
  }

  void byte_offset(const ScalarOffsetFields& fields) {
    if (instruction.soffset && !instruction.offset_and_soffset) return source(Slot::soffset, fields.offset);
    value(true, fields.is_constant);
    value(instruction.offset, fields.offset);
    value(instruction.offset_and_soffset, fields.has_register);
    source(Slot::soffset, fields.extra_register);
  }

  const Instruction& instruction;

 private:
  unsigned append_literal(uint32_t literal) {
    has_literal_ = true;
    value(literal, {32, 32});
    return kLiteralCode;
  }

  unsigned code_of(const Operand& operand) {
    switch (operand.kind) {
      case OperandKind::none: return 0;
      case OperandKind::scalar: return scalar_code(target_, operand.index);
      case OperandKind::vgpr: return kFirstVgprCode + operand.index % kVgprCount;
      case OperandKind::literal: return append_literal(operand.literal);
      default: return operand.index;
    }
  }

  const Target& target_;
  const Variant& variant_;
  uint64_t bits_ = 0;
  bool has_literal_ = false;
};

void write_header(const Target& target, const Variant& variant, FieldWriter& writer) {
  Encoding encoding = variant.encoding;
  if (encoding == Encoding::sdwa || encoding == Encoding::dpp) {
    writer.value(encoding == Encoding::sdwa ? kSdwaCode : kDppCode, kShortSource);
    encoding = variant.operation->form(target).encoding;
  }
  const Header header = header_of(encoding, has_new_layouts(target));
  writer.value(header.prefix, header.prefix_field());
  writer.value(variant.opcode, header.opcode);
  if (is_flat(encoding)) {
    writer.value(std::find(kSegments.begin(), kSegments.end(), encoding) - kSegments.begin(), kSegment);
  }
}

}  // namespace

MachineCode encode(const Target& target, const Instruction& instruction) {
  const Variant& variant = InstructionSet::of(target).variant_of(instruction);
  FieldWriter writer(target, variant, instruction);
  write_header(target, variant, writer);
  Layout(writer, target, variant).transfer();
  if (!variant.operation->has(Slot::scale_a)) {
    return {{writer.word(0), writer.word(1)},
            static_cast<uint8_t>(word_count(target, variant.encoding) + writer.has_literal())};
  }
  FieldWriter scales(target, variant, instruction);
  write_header(target, InstructionSet::of(target).variants(Op::v_mfma_ld_scale_b32).front(), scales);
  Layout(scales, target, variant).transfer_scales();
  return {{scales.word(0), scales.word(1), writer.word(0), writer.word(1)}, kMostInstructionWords};
}

}  // namespace gcn::isa
