#include "asm/sema/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "asm/sema/mnemonic.hpp"
#include "isa/codec/instruction_set.hpp"
#include "isa/codec/register_use.hpp"
#include "isa/codec/scalar_banks.hpp"
#include "isa/codec/synopsis.hpp"
#include "isa/support/text.hpp"

namespace gcn::as {
namespace {

using isa::Encoding;
using isa::Rule;
using isa::Slot;

std::string_view mnemonic_of(const Attempt& attempt) {
  return attempt.operation.form(attempt.target).mnemonic;
}

std::string describe_accepted(isa::Accepts accepts) {
  std::vector<std::string> kinds;
  if (accepts.vgpr) kinds.emplace_back("a VGPR");
  if (accepts.agpr) kinds.emplace_back("an AGPR");
  if (accepts.vcc) kinds.emplace_back("vcc");
  if (accepts.scalar)
    kinds.emplace_back(accepts.exec ? "a scalar register" : "a scalar register other than m0 and exec");
  if (accepts.literal || accepts.inline_constant)
    kinds.emplace_back(accepts.literal ? "a number" : "an inline constant");
  if (accepts.off) kinds.emplace_back("'off'");
  return list_in_words(kinds, "or");
}

std::string_view encoding_clause(const Attempt& attempt) {
  if (attempt.variant.encoding == Encoding::sdwa) return " with SDWA";
  if (attempt.variant.encoding == Encoding::dpp) return " with DPP";
  return attempt.variant.suffix == "_e32" ? " in the 32-bit encoding" : "";
}

bool explain_lds_direct(Attempt& attempt, const isa::Parameter& parameter, const Operand& written) {
  const std::string_view rule =
      attempt.operation.unit != isa::Unit::vector_alu ? "only vector ALU instructions can read it"
      : parameter.slot != Slot::src0                  ? "it can only be the first source (src0)"
      : attempt.operation.traits.reversed ? "the 'rev' instructions swap their sources, and it must stay src0"
      : isa::dwords_of(attempt.operation.type(Slot::src0)) > 1
          ? "it supplies at most 32 bits"
          : "this form of the instruction cannot read it";
  return attempt.fail(written.text,
                      "lds_direct is not allowed here: {}; copy it first with 'v_mov_b32 vN, lds_direct'",
                      rule);
}

std::string_view width_reason(const Attempt& attempt, Slot slot) {
  const Encoding encoding = attempt.variant.encoding;
  const bool is_buffer = encoding == Encoding::mubuf || encoding == Encoding::mtbuf;
  if (slot == Slot::address) {
    if (is_buffer) return ": idxen and offen take one register each, and with neither the address is 'off'";
    if (encoding == Encoding::global) return ": a pair when saddr is 'off', else one register of offset";
    return encoding == Encoding::scratch ? ": exactly one of vaddr and saddr is 'off'" : "";
  }
  if (attempt.operation.matrix.a == isa::Element::chosen && (slot == Slot::src0 || slot == Slot::src1)) {
    return ": cbsz gives A's format and blgp B's, with 8 registers for 0 and 1, 6 for 2 and 3, and 4 for 4";
  }
  if (slot != Slot::dst && slot != Slot::data0) return "";
  if (encoding == Encoding::mimg) return ", to match dmask, d16 and tfe";
  return attempt.instruction.tfe ? ", with one for tfe" : "";
}

std::string count_registers(unsigned count) {
  return count == 0 ? "'off'" : count == 1 ? "one register" : fmt::format("{} registers", count);
}

bool explain_width(Attempt& attempt, Slot slot, std::string_view where) {
  if (attempt.variant.encoding == Encoding::mimg && slot == Slot::address) {
    std::vector<std::string> counts;
    for (unsigned widths = isa::image_address_widths(attempt.operation); widths != 0; widths &= widths - 1) {
      counts.push_back(std::to_string(std::countr_zero(widths)));
    }
    return attempt.fail(where, "the address of {} has {} registers", mnemonic_of(attempt),
                        list_in_words(counts, "or"));
  }
  const unsigned wanted = isa::operand_dwords(attempt.target, attempt.instruction, slot);
  const isa::Operand& given = attempt.instruction[slot];
  const std::string example = given.dwords == 1 && wanted > 1 ? fmt::format(", as in {}[0:{}]",
                                                                            given.is_agpr()   ? 'a'
                                                                            : given.is_vgpr() ? 'v'
                                                                                              : 's',
                                                                            wanted - 1)
                                                              : "";
  return attempt.fail(where, "this operand must be {}{}{}", count_registers(wanted), example,
                      width_reason(attempt, slot));
}

bool explain_constant_bus(Attempt& attempt, std::string_view where) {
  const isa::Implicit reads = attempt.operation.reads;
  const std::string_view other = reads.vcc  ? "this instruction also reads VCC"
                                 : reads.m0 ? "this instruction also reads M0"
                                            : "this is a second one";
  const bool at_mask = attempt.operation.type(Slot::src2) == isa::Type::mask;
  return attempt.fail(
      where,
      "a vector instruction can read only one scalar register or literal (the constant bus limit), "
      "and {}; copy {} to a VGPR first with v_mov_b32",
      other, at_mask ? "the other" : "one");
}

bool explain_vector_alignment(Attempt& attempt, Slot slot, std::string_view where) {
  isa::RegisterRange below = isa::range_of(attempt.instruction[slot]);
  --below.first;
  return attempt.fail(where, "misaligned: from gfx90a on, {} must start at an even register, as {} does",
                      below.count > 1 ? "a range of VGPRs or AGPRs" : "the data of a GWS instruction",
                      to_string(below));
}

// How to get a value from one kind of register to the kind that the operand takes.
std::string_view copying_advice(const isa::Parameter& parameter, const isa::Operand& operand) {
  if (operand.is_agpr()) {
    return parameter.slot == Slot::dst ? "; v_accvgpr_write_b32 copies a VGPR to an AGPR"
                                       : "; v_accvgpr_read_b32 copies an AGPR to a VGPR";
  }
  const bool wants_scalar =
      operand.is_vgpr() && !parameter.accepts.agpr && parameter.slot > Slot::sdst && operand.dwords == 1;
  return wants_scalar ? "; v_readfirstlane_b32 copies a VGPR to an SGPR" : "";
}

// What a modifier of the other naming is called on this chip. Empty if it is none.
std::string_view cache_bit_advice(const Attempt& attempt, isa::Modifier modifier) {
  if (!isa::kCachePolicy.has(modifier) || attempt.operation.unit != isa::Unit::vector_memory ||
      !attempt.target.has_cache_scopes)
    return "";
  if (modifier == isa::Modifier::slc) return "; there it is 'nt'";
  if (modifier == isa::Modifier::scc) return "; there it is 'sc1'";
  return attempt.operation.memory.action == isa::Action::atomic
             ? "; there 'sc0' asks for the old value"
             : "; there 'sc0' and 'sc1' give a scope, and 'sc1' is the one that reaches other compute units";
}

}  // namespace

bool explain_operand_count(Attempt& attempt, std::span<const Operand> written, size_t expected) {
  if (!attempt.explains) return false;
  const bool too_many = written.size() > expected;
  const std::string_view where = too_many ? written[expected].text : attempt.statement.mnemonic_text;
  const bool is_flat_atomic =
      isa::is_flat(attempt.variant.encoding) && attempt.operation.memory.action == isa::Action::atomic;
  if (is_flat_atomic && written.size() == (attempt.instruction.glc ? expected - 1 : expected + 1)) {
    const std::string_view bit = attempt.target.has_cache_scopes ? "sc0" : "glc";
    return attempt.fail(attempt.statement.mnemonic_text, "an atomic returns the old value only with {}: {}",
                        bit,
                        too_many ? fmt::format("add {}, or drop the first operand", bit)
                                 : fmt::format("name a destination first, or drop {}", bit));
  }
  if (attempt.instruction.lds && too_many && attempt.operation.has(Slot::dst)) {
    return attempt.fail(written[0].text, "with 'lds' the data goes to LDS; drop the destination");
  }
  if (too_many && written[expected].kind == Operand::Kind::integer &&
      attempt.variant.modifiers.has(isa::Modifier::offset)) {
    return attempt.fail(where, "too many operands; an offset is written as 'offset:{}'", where);
  }
  if (attempt.variant.parameters().empty())
    return attempt.fail(where, "{} takes no operands", mnemonic_of(attempt));
  return attempt.fail(where, "too {} operands: on {} this is '{} {}'", too_many ? "many" : "few",
                      attempt.generation(), mnemonic_of(attempt), isa::operand_synopsis(attempt.variant));
}

bool explain_kind(Attempt& attempt, const isa::Parameter& parameter, const Operand& written,
                  const isa::Operand& operand) {
  if (!attempt.explains) return false;
  if (operand.is(isa::Special::lds_direct)) return explain_lds_direct(attempt, parameter, written);
  if (operand.kind == isa::OperandKind::literal && is_call(written, "lit")) {
    return attempt.fail(written.text, "lit() asks for a literal, and {} has no room for one here",
                        isa::name_of(attempt.variant.encoding));
  }
  if (operand.kind == isa::OperandKind::literal) {
    const bool is_vector = attempt.operation.unit == isa::Unit::vector_alu;
    const bool could_swap = parameter.slot == Slot::src1 && attempt.variant.suffix == "_e64";
    return attempt.fail(
        written.text,
        "{} has no room for a literal here, and {} is not an inline constant (-16 to 64, "
        "±0.5, ±1.0, ±2.0, ±4.0); put it in a register first with {}{}",
        isa::name_of(attempt.variant.encoding), written.text,
        is_vector ? "v_mov_b32 or s_mov_b32" : "s_mov_b32",
        could_swap ? ", or make it the first source, where the 32-bit encoding has room" : "");
  }
  if (operand.kind == isa::OperandKind::special && parameter.accepts.scalar) {
    return attempt.fail(written.text, "'{}' is a read-only value, which this operand cannot be",
                        written.text);
  }
  return attempt.fail(written.text, "{} of {} must be {}{}{}",
                      parameter.accepts.vcc ? "this operand" : isa::name_of(attempt.variant, parameter),
                      mnemonic_of(attempt), describe_accepted(parameter.accepts), encoding_clause(attempt),
                      copying_advice(parameter, operand));
}

bool explain_source_modifier(Attempt& attempt, const isa::Parameter& parameter, const Operand& written,
                             const isa::Operand& operand) {
  if (operand.sext)
    return attempt.fail(written.text, "sext() is for the integer sources of SDWA instructions");
  if (attempt.variant.modifiers.has(isa::Modifier::neg_lo)) {
    return attempt.fail(written.text,
                        "packed sources have no abs, and are negated with neg_lo:[...] and neg_hi:[...]");
  }
  if (parameter.accepts.neg)
    return attempt.fail(written.text, "{} has no abs: its second result takes those bits",
                        mnemonic_of(attempt));
  if (attempt.variant.suffix == "_e32" && isa::is_float(operand.type) && parameter.slot != Slot::dst) {
    return attempt.fail(written.text, "neg and abs need the 64-bit encoding");
  }
  return attempt.fail(written.text, "neg and abs are for the floating-point sources of vector instructions");
}

bool explain_symbol(Attempt& attempt, const Operand& written, isa::Accepts accepts) {
  if (!attempt.explains) return false;
  if (!accepts.inline_constant && !accepts.literal) {
    return attempt.fail(written.text, "expected {}{}, but '{}' is a symbol", describe_accepted(accepts),
                        encoding_clause(attempt), written.text);
  }
  return attempt.fail(written.text,
                      "'{}' is not a register, nor a number that is known at this line; a value that is "
                      "known only later must be a plain 32-bit source with room for a literal",
                      written.text);
}

bool explain_unknown_modifier(Attempt& attempt, const Operand& written) {
  if (!attempt.explains) return false;
  std::vector<std::string_view> names;
  for (const isa::Variant& variant : isa::InstructionSet::of(attempt.target).variants(attempt.operation.op)) {
    for (isa::ModifierSet rest = variant.modifiers; !rest.empty();)
      names.push_back(isa::name_of(rest.take_first()));
    if (variant.encoding != Encoding::dpp) continue;
    for (const isa::NameRun& run : isa::kDppControls) names.push_back(run.text);
  }
  if (key_of(written).empty()) return attempt.fail(written.text, "operands come before modifiers");
  return attempt.fail(written.text, "unknown modifier '{}'{}", key_of(written),
                      did_you_mean(key_of(written), names));
}

bool explain_foreign_modifier(Attempt& attempt, const Operand& written, isa::Modifier modifier) {
  if (!attempt.explains) return false;
  const auto has_modifier = [&](const isa::Target& target) {
    const auto variants = isa::InstructionSet::of(target).variants(attempt.operation.op);
    return std::any_of(variants.begin(), variants.end(),
                       [&](const isa::Variant& v) { return v.modifiers.has(modifier); });
  };
  if (has_modifier(attempt.target)) {
    return attempt.fail(
        written.text, "'{}' does not go with the {} encoding, which the suffix or another modifier asks for",
        key_of(written), isa::name_of(attempt.variant.encoding));
  }
  if (const std::string chips = chips_where(has_modifier); !chips.empty()) {
    return attempt.fail(written.text, "{} takes '{}' on {}, but not on {}{}", mnemonic_of(attempt),
                        key_of(written), chips, attempt.target.name, cache_bit_advice(attempt, modifier));
  }
  const std::string taken = isa::modifier_synopsis(attempt.variant);
  return attempt.fail(written.text, "{} does not take '{}'{}{}", mnemonic_of(attempt), key_of(written),
                      taken.empty() ? "" : "; its modifiers are: ", taken);
}

bool explain_violation(Attempt& attempt, isa::Violation violation, std::string_view where) {
  if (!attempt.explains) return false;
  switch (violation.rule) {
    case Rule::operand_width: return explain_width(attempt, violation.slot, where);
    case Rule::alignment: {
      const unsigned dwords = attempt.instruction[violation.slot].dwords;
      return attempt.fail(where, "misaligned: {} scalar registers must start at a multiple of {}", dwords,
                          isa::scalar_alignment(dwords));
    }
    case Rule::vector_alignment: return explain_vector_alignment(attempt, violation.slot, where);
    case Rule::mixed_files:
      return attempt.fail(
          where, "{} must all be VGPRs or all be AGPRs: one bit chooses for them",
          attempt.operation.matrix ? "the registers of the result and of the addend" : "the data operands");
    case Rule::partial_overlap:
      return attempt.fail(where,
                          "the addend must be the same registers as the result, or lie wholly apart from it");
    case Rule::dpp_control:
      if (attempt.target.generation < isa::Generation::gfx90a)
        return attempt.fail(where, "row_newbcast needs gfx90a or later");
      return attempt.fail(where, "with a 64-bit operand, the only DPP control is row_newbcast:0 to 15");
    case Rule::two_literals:
      return attempt.fail(
          where,
          "an instruction has room for one literal, and this is a second; put one in a register first");
    case Rule::constant_bus: return explain_constant_bus(attempt, where);
    case Rule::scratch_address:
      return attempt.fail(where, "exec_hi cannot be the address: its code means 'off'");
    case Rule::needs_gds: return attempt.fail(where, "{} works only on GDS; add 'gds'", mnemonic_of(attempt));
    case Rule::needs_lds: return attempt.fail(where, "{} needs the modifier 'lds'", mnemonic_of(attempt));
    case Rule::addr64_with_index: return attempt.fail(where, "addr64 cannot be combined with idxen or offen");
    case Rule::lds_with_tfe: return attempt.fail(where, "a load to LDS has no register for tfe to write");
    case Rule::atomic_dmask:
      return attempt.fail(where, "an image atomic needs {}",
                          attempt.operation.type(Slot::data0) == isa::Type::b32
                              ? "dmask:0x1, or dmask:0x3 for 64 bits"
                              : "dmask:0x3, or dmask:0xf for 64 bits");
    case Rule::gather_dmask:
      return attempt.fail(where, "a gather reads one component: dmask must be 1, 2, 4 or 8");
    case Rule::packed_gather_with_tfe: return attempt.fail(where, "a gather takes d16 or tfe, but not both");
    case Rule::accumulator_select:
      return attempt.fail(where, "{} accumulates into a whole register: dst_sel must be DWORD",
                          mnemonic_of(attempt));
    default: return attempt.fail(where, "{} cannot be encoded with this operand", mnemonic_of(attempt));
  }
}

}  // namespace gcn::as
