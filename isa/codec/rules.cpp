#include "isa/codec/rules.hpp"

#include <algorithm>
#include <bit>

#include "isa/codec/codec.hpp"
#include "isa/codec/constants.hpp"
#include "isa/codec/instruction_set.hpp"
#include "isa/codec/names.hpp"
#include "isa/codec/register_use.hpp"
#include "isa/codec/scalar_banks.hpp"

namespace gcn::isa {
namespace {

using Verdict = std::optional<Violation>;

Verdict broken_if(bool condition, Rule rule, Slot slot = Slot::dst) {
  return condition ? Verdict({rule, slot}) : std::nullopt;
}

bool has_right_width(const Target& target, const Instruction& in, Slot slot) {
  if (in.encoding == Encoding::mimg && slot == Slot::address) {
    return in.address.dwords < 32 && image_address_widths(operation(in.op)) >> in.address.dwords & 1;
  }
  if (slot == Slot::src2 && operation(in.op).matrix && !in[slot].is_register()) return true;
  const bool may_be_off =
      slot == Slot::base || in.encoding == Encoding::exp ||
      (slot == Slot::address && in.encoding == Encoding::scratch && target.generation >= Generation::gfx942);
  return in[slot].dwords == operand_dwords(target, in, slot) || (may_be_off && !in[slot]);
}

bool is_misaligned_vector(const Target& target, const Instruction& in, Slot slot) {
  if (!target.aligns_vgpr_tuples || !in[slot].is_vgpr() || in[slot].index % 2 == 0) return false;
  return in.op != Op::ds_read_b96_tr_b6 && (in[slot].dwords > 1 || operation(in.op).traits.gds_only);
}

Verdict check_operand(const Target& target, const Variant& variant, const Instruction& in,
                      const Parameter& parameter) {
  const Slot slot = parameter.slot;
  const Operand& operand = in[slot];
  const Accepts accepts = parameter.accepts;
  if (operand && !is_accepted(accepts, operand)) return Violation{Rule::operand_kind, slot};
  if (!has_right_width(target, in, slot)) return Violation{Rule::operand_width, slot};
  if ((operand.neg && !accepts.neg && !variant.modifiers.has(Modifier::neg_lo)) ||
      (operand.abs && !accepts.abs) || (operand.sext && !accepts.sext)) {
    return Violation{Rule::operand_modifier, slot};
  }
  if (is_misaligned_vector(target, in, slot)) return Violation{Rule::vector_alignment, slot};
  return broken_if(operand.is_scalar() && (operand.index & (scalar_alignment(operand.dwords) - 1)),
                   Rule::alignment, slot);
}

bool have_one_literal(const Operand& a, const Operand& b) {
  return is_16_bit(a.type) && is_16_bit(b.type) ? uint16_t(a.literal ^ b.literal) == 0
                                                : a.literal == b.literal;
}

Verdict check_literals(const Instruction& in) {
  const Operand* first = nullptr;
  for (unsigned i = 0; i < in.src.size(); ++i) {
    if (in.src[i].kind != OperandKind::literal) continue;
    if (first && !have_one_literal(*first, in.src[i])) return Violation{Rule::two_literals, source_slot(i)};
    first = &in.src[i];
  }
  return std::nullopt;
}

bool uses_constant_bus(const Operand& operand) {
  return operand.is_scalar() || operand.kind == OperandKind::literal ||
         (operand.kind == OperandKind::special && !operand.is(Special::lds_direct));
}

Verdict check_constant_bus(const Operation& op, const Instruction& in) {
  if (op.traits.interpolates) return std::nullopt;
  // The lane select of v_writelane_b32 has a path of its own from M0.
  if (op.traits.scalar_sources && in.src[1].is_scalar() && in.src[1].index == kM0) return std::nullopt;
  Operand carried;
  if (op.reads.vcc) carried = {.kind = OperandKind::scalar, .dwords = 2, .index = kVcc};
  if (op.reads.m0) carried = {.kind = OperandKind::scalar, .dwords = 1, .index = kM0};
  for (unsigned i = 0; i < in.src.size(); ++i) {
    const Operand& source = in.src[i];
    if (!uses_constant_bus(source)) continue;
    const bool is_same = source.kind == carried.kind && source.index == carried.index &&
                         (source.dwords == carried.dwords || !source.is_scalar());
    if (carried && !is_same) return Violation{Rule::constant_bus, source_slot(i)};
    carried = source;
  }
  return std::nullopt;
}

// Whether a per-source modifier has bits for a source that is not there.
bool has_stray_source_bits(const Variant& variant, const Instruction& in) {
  const Operation& op = *variant.operation;
  const unsigned absent = 7 & 7 << selected_source_count(op);
  const unsigned cleared_hi = has_high_sources(op) ? ~in.op_sel_hi & 7 : 0;
  if (cleared_hi != 0 && !variant.modifiers.has(Modifier::op_sel_hi)) return true;
  return (in.op_sel | in.neg_hi | value_of(in, Modifier::neg_lo) | cleared_hi) & absent;
}

// llvm-mc takes this inline constant everywhere but in SDWA.
bool is_inverse_two_pi_as_short(const Operand& source) {
  return source.kind == OperandKind::inline_constant && source.index == kInverseTwoPiCode &&
         (source.type == Type::i16 || source.type == Type::u16);
}

// One bit says for all of these whether they are AGPRs.
Verdict check_one_file(const Instruction& in, std::initializer_list<Slot> slots) {
  const Operand* first = nullptr;
  for (const Slot slot : slots) {
    if (!in[slot].is_vgpr()) continue;
    if (first && first->is_agpr() != in[slot].is_agpr()) return Violation{Rule::mixed_files, slot};
    first = &in[slot];
  }
  return std::nullopt;
}

Verdict check_matrix(const Operation& op, const Instruction& in) {
  if (op.matrix.sparse) return std::nullopt;
  if (Verdict verdict = check_one_file(in, {Slot::dst, Slot::src2})) return verdict;
  const bool overlaps = in.src[2].index != in.dst.index && range_of(in.dst).overlaps(range_of(in.src[2]));
  return broken_if(overlaps && in.dst.dwords > 4, Rule::partial_overlap, Slot::src2);
}

Verdict check_vector_alu(const Target& target, const Variant& variant, const Instruction& in) {
  const Operation& op = *variant.operation;
  if (op.matrix) return check_matrix(op, in);
  if (in.encoding == Encoding::dpp && (!is_dpp_control(target, in.dpp.control) ||
                                       (has_wide_operand(op) && in.dpp.control < kRowNewBroadcast))) {
    return Violation{Rule::dpp_control};
  }
  if (Verdict verdict = check_literals(in)) return verdict;
  if (Verdict verdict = check_constant_bus(op, in)) return verdict;
  for (unsigned i = 0; in.encoding == Encoding::sdwa && i < in.src.size(); ++i) {
    if (is_inverse_two_pi_as_short(in.src[i])) return Violation{Rule::reserved_value, source_slot(i)};
  }
  if (op.traits.interpolates) {
    return broken_if(
        in.interpolation.attribute > kLastAttribute || in.src[0].literal >= kInterpolantNames.size(),
        Rule::reserved_value);
  }
  if (in.encoding == Encoding::vop3p || op.traits.op_sel) {
    return broken_if(has_stray_source_bits(variant, in), Rule::reserved_value);
  }
  return broken_if(op.reads.dst && in.sdwa.dst_sel != Select::dword, Rule::accumulator_select);
}

Verdict check_image(const Operation& op, const Instruction& in) {
  if (op.memory.action == Action::gather && in.dst.dwords == 3)
    return Violation{Rule::packed_gather_with_tfe};
  if (op.memory.action == Action::gather)
    return broken_if(!std::has_single_bit(in.dmask), Rule::gather_dmask);
  if (op.memory.action != Action::atomic) return std::nullopt;
  const unsigned narrow = dwords_of(op.type(Slot::data0));
  const bool is_prefix = in.dmask == 1 || in.dmask == 3 || in.dmask == 15;
  const bool fits = in.tfe || in.data[0].dwords == narrow || in.data[0].dwords == 2 * narrow;
  return broken_if(!is_prefix || !fits, Rule::atomic_dmask);
}

Verdict check_buffer(const Instruction& in) {
  if (in.addr64 && (in.idxen || in.offen)) return Violation{Rule::addr64_with_index};
  if (in.lds && in.tfe) return Violation{Rule::lds_with_tfe};
  return broken_if(in.op == Op::buffer_store_lds_dword && !in.lds, Rule::needs_lds);
}

Verdict check_export(const Instruction& in) {
  const bool has_lone_half = in.exp.compressed && (in.data[0] != in.data[1] || in.data[2] != in.data[3]);
  return broken_if(has_lone_half || !find_run(kExportTargets, in.exp.target), Rule::reserved_value);
}

Verdict check_whole(const Target& target, const Variant& variant, const Instruction& in) {
  const Operation& op = *variant.operation;
  if (op.unit == Unit::vector_alu) return check_vector_alu(target, variant, in);
  if (Verdict verdict = check_one_file(in, {Slot::dst, Slot::data0, Slot::data1})) return verdict;
  switch (in.encoding) {
    case Encoding::smem: return broken_if(op.memory.descriptor && in.offset < 0, Rule::offset_range);
    case Encoding::ds: return broken_if(op.traits.gds_only && !in.gds, Rule::needs_gds);
    case Encoding::mubuf:
    case Encoding::mtbuf: return check_buffer(in);
    case Encoding::mimg: return check_image(op, in);
    // Its code stands for `off`.
    case Encoding::scratch: return broken_if(in.base.index == kExec + 1, Rule::scratch_address, Slot::base);
    case Encoding::exp: return check_export(in);
    default:
      if (op.immediate == Immediate::gpr_idx && in.immediate > 15) return Violation{Rule::reserved_value};
      return check_literals(in);
  }
}

// Whether the assembler, given the literal's value as a number, would make the same literal.
bool stays_literal(const Target& target, const Accepts& accepts, const Operand& operand) {
  if (is_16_bit(operand.type) && operand.literal > 0xffff && !is_extended_short(operand)) return false;
  return !accepts.inline_constant || !(inline_constant_code(target, operand.type, operand.literal) ||
                                       inline_constant_code(target, operand.type, constant_value(operand)));
}

}  // namespace

bool is_accepted(const Accepts& accepts, const Operand& operand) {
  switch (operand.kind) {
    case OperandKind::none: return accepts.off;
    case OperandKind::vgpr: return operand.is_agpr() ? accepts.agpr : accepts.vgpr;
    case OperandKind::inline_constant: return accepts.inline_constant;
    case OperandKind::literal: return accepts.literal;
    case OperandKind::special:
      if (operand.is(Special::pops_exiting_wave_id) && operand.dwords > 1) return false;
      if (operand.is(Special::lds_direct)) return accepts.lds_direct;
      if (accepts.inline_constant || operand.type == Type::mask) return accepts.special;
      // Where only a register may stand, so may the one-bit values, but not the apertures.
      return accepts.special && operand.dwords == 1 && operand.special() > Special::private_limit;
    default:
      if (accepts.vcc) return operand.index == kVcc;
      if (operand.index == kM0) return accepts.m0;
      return (operand.index & ~1u) == kExec ? accepts.exec : accepts.scalar;
  }
}

std::optional<Slot> misaligned_vector_operand(const Target& target, const Instruction& instruction) {
  for (size_t slot = 0; slot < kSlotCount; ++slot) {
    if (is_misaligned_vector(target, instruction, static_cast<Slot>(slot))) return static_cast<Slot>(slot);
  }
  return std::nullopt;
}

unsigned image_address_widths(const Operation& operation) {
  const Image& image = operation.image;
  const unsigned least = dwords_of(operation.type(Slot::address));
  const unsigned extras =
      image.offset + image.bias + image.compare + 6 * image.derivatives + (image.lod || image.lod_clamp);
  const unsigned most = std::max(4u, 3 + extras);
  const unsigned exact = (2u << most) - (1u << least);
  // Older assemblers had no tuples of 5 to 7 registers, and their sources are still accepted.
  return most > 4 ? exact | 1u << 8 : exact;
}

Verdict find_violation(const Target& target, const Variant& variant, const Instruction& instruction) {
  for (const Parameter& parameter : variant.parameters()) {
    const bool is_operand = parameter.kind == Parameter::Kind::operand ||
                            (parameter.kind == Parameter::Kind::scalar_offset && instruction.soffset);
    if (!is_operand) continue;
    if (Verdict verdict = check_operand(target, variant, instruction, parameter)) return verdict;
  }
  return check_whole(target, variant, instruction);
}

bool reassembles(const Target& target, const Instruction& instruction, std::span<const uint32_t> words,
                 bool symbolic_literal) {
  const Variant& variant = InstructionSet::of(target).variant_of(instruction);
  const MachineCode code = encode(target, instruction);
  if (code.count * 4 != instruction.size || !std::ranges::equal(code.words(), words.first(code.count))) {
    return false;
  }
  for (const Parameter& parameter : variant.parameters()) {
    const Operand& operand = instruction[parameter.slot];
    if (operand.kind != OperandKind::literal || symbolic_literal) continue;
    if (!stays_literal(target, parameter.accepts, operand)) return false;
  }
  return !find_violation(target, variant, instruction);
}

}  // namespace gcn::isa
