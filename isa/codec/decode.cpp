#include <algorithm>

#include "isa/codec/codec.hpp"
#include "isa/codec/constants.hpp"
#include "isa/codec/instruction_set.hpp"
#include "isa/codec/layout.hpp"
#include "isa/codec/names.hpp"
#include "isa/codec/scalar_banks.hpp"

namespace gcn::isa {
namespace {

constexpr Field kLeadingBits = {23, 9};
using EncodingsByLeadingBits = std::array<Encoding, 1 << kLeadingBits.width>;

// The longest prefix wins.
constexpr EncodingsByLeadingBits index_prefixes(bool is_new) {
  EncodingsByLeadingBits encodings{};
  for (auto i = static_cast<size_t>(Encoding::sop1); i <= static_cast<size_t>(Encoding::exp); ++i) {
    const Header header = header_of(static_cast<Encoding>(i), is_new);
    const unsigned free_bits = kLeadingBits.width - header.prefix_width;
    for (unsigned rest = 0; rest < 1u << free_bits; ++rest) {
      Encoding& best = encodings[header.prefix << free_bits | rest];
      if (header.prefix_width > header_of(best, is_new).prefix_width) best = static_cast<Encoding>(i);
    }
  }
  return encodings;
}
constexpr std::array<EncodingsByLeadingBits, 2> kEncodings = {index_prefixes(false), index_prefixes(true)};

constexpr int64_t sign_extended(uint64_t value, unsigned width) {
  return static_cast<int64_t>(value << (64 - width)) >> (64 - width);
}

// The decoding side of Layout.
class FieldReader {
 public:
  FieldReader(const Target& target, const Variant& variant, uint64_t bits, Instruction& decoded)
      : instruction(decoded), target_(target), variant_(variant), bits_(bits) {}

  bool is_valid() const { return is_valid_; }
  bool has_literal() const { return has_literal_; }

  template <class Member>
  void value(Member& member, Field field) {
    member = static_cast<Member>(read(field));
  }
  // The fields hold its bits from the lowest up.
  void split_value(uint8_t& member, std::initializer_list<Field> fields) {
    member = 0;
    for (unsigned shift = 0; const Field field : fields) {
      member |= read(field) << shift;
      shift += field.width;
    }
  }
  void fixed(unsigned /*value*/, Field /*field*/) {}
  [[gnu::always_inline]] void modifier(Modifier which, Field field) {
    if (variant_.modifiers.has(which)) set_value(instruction, which, read(field));
  }
  void signed_offset(Field field) { instruction.offset = sign_extended(read(field), field.width); }

  void source(Slot slot, Field field) { from_code(slot, read(field)); }
  void vgpr(Slot slot, Field field) { from_code(slot, kFirstVgprCode + read(field)); }
  // These two come after the operand itself, which they move from the VGPRs to the AGPRs.
  void agpr(Slot slot) {
    if (instruction[slot].is_vgpr()) instruction[slot].index += kFirstAgpr;
  }
  void agpr_if(Slot slot, Field field) {
    if (read(field)) agpr(slot);
  }
  void aligned_scalar(Slot slot, Field field, unsigned alignment) {
    from_code(slot, read(field) * alignment);
  }
  void vcc(Slot slot) { from_code(slot, kVcc); }
  void literal(Slot slot) { from_code(slot, kLiteralCode); }
  void embedded_literal(Slot slot, Field field) { set_literal(slot, read(field)); }
  void vgpr_or_scalar(Slot slot, Field field, Field is_scalar) {
    read(is_scalar) ? source(slot, field) : vgpr(slot, field);
  }
  void scalar_or_vcc(Slot slot, Field field, Field is_named) {
    read(is_named) ? source(slot, field) : vcc(slot);
  }
  void scalar_or_off(Slot slot, Field field) {
    if (read(field) != kOffCode) source(slot, field);
  }
  void vgpr_if_enabled(Slot slot, Field field, Field enabled) {
    if (read(enabled)) vgpr(slot, field);
  }

  void dword_offset(const ScalarOffsetFields& fields) {
    if (read(fields.is_constant)) {
      instruction.offset = 4 * read(fields.offset);
    } else if (read(fields.offset) == kLiteralCode && target_.generation == Generation::gfx7) {
      has_literal_ = true;
      instruction.offset = 4 * (bits_ >> 32);
    } else {
      source(Slot::soffset, fields.offset);
    }
  }

  void byte_offset(const ScalarOffsetFields& fields) {
    const bool has_register = read(fields.has_register);
    if (has_register) source(Slot::soffset, fields.extra_register);
    if (read(fields.is_constant)) {
      instruction.offset = sign_extended(read(fields.offset), kGfx9ScalarOffset.offset.width);
      instruction.offset_and_soffset = has_register;
    } else if (!has_register) {
      source(Slot::soffset, {fields.offset.low, 7});
    }
  }

  void set_literal(Slot slot, uint32_t bits) {
    Operand& operand = instruction[slot];
    operand.kind = OperandKind::literal;
    operand.type = variant_.operation->type(slot);
    operand.dwords = dwords_of(operand.type);
    operand.literal = bits;
  }

  Instruction& instruction;

 private:
  uint64_t read(Field field) const { return field.extract(bits_); }

  [[gnu::always_inline]] void from_code(Slot slot, unsigned code) {
    if (variant_.operation->has(slot)) fill(instruction[slot], slot, code);
  }

  void fill(Operand& operand, Slot slot, unsigned code) {
    operand.dwords = operand_dwords(target_, instruction, slot);
    if (operand.dwords == 0) return;
    operand.type = variant_.operation->type(slot);
    operand.index = code;
    if (code >= kFirstVgprCode) {
      operand.kind = OperandKind::vgpr;
      operand.index = code - kFirstVgprCode;
      is_valid_ &= operand.index + operand.dwords <= kVgprCount;
    } else if (code <= kOffCode) {
      fill_scalar(operand, code);
    } else if (slot == Slot::dst || slot == Slot::sdst) {
      is_valid_ = false;
    } else if (code == kLiteralCode) {
      has_literal_ = true;
      operand.index = 0;
      set_literal(slot, bits_ >> 32);
    } else if (is_inline_constant_code(target_, code)) {
      operand.kind = OperandKind::inline_constant;
    } else {
      operand.kind = OperandKind::special;
      is_valid_ &= has_special(target_, code);
    }
  }

  void fill_scalar(Operand& operand, unsigned code) {
    const ScalarBank* bank = bank_of_code(target_, code);
    if (!bank || code + operand.dwords > bank->code(target_) + bank->size(target_)) {
      is_valid_ = false;
      return;
    }
    operand.kind = OperandKind::scalar;
    operand.index = bank->first + code - bank->code(target_);
  }

  const Target& target_;
  const Variant& variant_;
  const uint64_t bits_;
  bool is_valid_ = true;
  bool has_literal_ = false;
};

// Whether the fields with reserved values hold none of them.
bool has_defined_controls(const Target& target, const Instruction& instruction) {
  if (instruction.encoding == Encoding::dpp) return is_dpp_control(target, instruction.dpp.control);
  const Sdwa& sdwa = instruction.sdwa;
  return std::max({sdwa.dst_sel, sdwa.src_sel[0], sdwa.src_sel[1]}) <= Select::dword &&
         sdwa.dst_unused <= Unused::preserve;
}

uint64_t first_bits(std::span<const uint32_t> words) {
  return words[0] | (words.size() > 1 ? uint64_t{words[1]} << 32 : 0);
}

bool fill_instruction(const Target& target, const Variant& variant, std::span<const uint32_t> words,
                      Instruction& instruction) {
  const Operation& op = *variant.operation;
  FieldReader reader(target, variant, first_bits(words), instruction);
  Layout(reader, target, variant).transfer();
  if (immediate_is_source(op)) {
    const bool is_signed = op.immediate == Immediate::signed_source;
    reader.set_literal(source_slot(source_count(op) - 1),
                       is_signed ? sign_extended(instruction.immediate, 16) : instruction.immediate);
  }
  const size_t count = word_count(target, variant.encoding) + reader.has_literal();
  instruction.size = 4 * count;
  return reader.is_valid() && count <= std::min<size_t>(2, words.size()) &&
         has_defined_controls(target, instruction);
}

// Null unless the v_mfma_ld_scale_b32 that `words` begin with is the first half of a scaled product.
const Variant* scaled_variant(const Target& target, std::span<const uint32_t> words) {
  if (words.size() < kMostInstructionWords || kIsScaled.extract(words[2]) == 0) return nullptr;
  const Variant* product = find_variant(target, words[2]);
  if (product == nullptr || !product->operation->matrix) return nullptr;
  return InstructionSet::of(target).scaled_twin_of(*product);
}

std::optional<Instruction> decode_scaled(const Target& target, const Variant& variant,
                                         std::span<const uint32_t> words) {
  Instruction instruction = blank_instruction(variant);
  FieldReader reader(target, variant, first_bits(words), instruction);
  Layout(reader, target, variant).transfer_scales();
  if (!reader.is_valid() || reader.has_literal() ||
      !fill_instruction(target, variant, words.subspan(2), instruction))
    return std::nullopt;
  instruction.size = 4 * kMostInstructionWords;
  return instruction;
}

}  // namespace

const Variant* find_variant(const Target& target, uint32_t word) {
  const InstructionSet& set = InstructionSet::of(target);
  Encoding encoding = kEncodings[has_new_layouts(target)][kLeadingBits.extract(word)];
  if (is_flat(encoding) && target.generation >= Generation::gfx9)
    encoding = kSegments[kSegment.extract(word)];
  const Variant* variant =
      set.find(encoding, header_of(encoding, has_new_layouts(target)).opcode.extract(word));
  if (!variant || !is_short_vector(encoding) || encoding == Encoding::vintrp) return variant;
  switch (kShortSource.extract(word)) {
    case kSdwaCode: return set.find(variant->operation->op, Encoding::sdwa);
    case kDppCode: return set.find(variant->operation->op, Encoding::dpp);
    default: return variant;
  }
}

std::optional<Instruction> decode(const Target& target, std::span<const uint32_t> words) {
  const Variant* variant = words.empty() ? nullptr : find_variant(target, words[0]);
  std::optional<Instruction> instruction;
  const bool loads_scales = variant && variant->operation->op == Op::v_mfma_ld_scale_b32;
  if (const Variant* scaled = loads_scales ? scaled_variant(target, words) : nullptr) {
    instruction = decode_scaled(target, *scaled, words);
  } else if (variant &&
             !fill_instruction(target, *variant, words, instruction.emplace(blank_instruction(*variant)))) {
    instruction.reset();
  }
  return instruction;
}

}  // namespace gcn::isa
