#include "asm/sema/modifiers.hpp"

#include "asm/sema/explain.hpp"
#include "asm/sema/immediates.hpp"
#include "asm/sema/swizzle.hpp"
#include "isa/support/text.hpp"

namespace gcn::as {
namespace {

using isa::Encoding;
using isa::Modifier;
using Setting = std::optional<int64_t>;

// These flags have a `no` form, such as `noglc`. The others select another instruction in LLVM.
constexpr isa::ModifierSet kNegatable = {
    Modifier::gds,   Modifier::unorm, Modifier::glc, Modifier::slc, Modifier::r128, Modifier::a16,
    Modifier::tfe,   Modifier::lwe,   Modifier::da,  Modifier::d16, Modifier::high, Modifier::clamp,
    Modifier::compr, Modifier::vm,    Modifier::sc0, Modifier::nt,  Modifier::scc,  Modifier::sc1};

std::optional<Modifier> find_in(isa::ModifierSet candidates, std::string_view key) {
  while (!candidates.empty()) {
    const Modifier candidate = candidates.take_first();
    if (equals_ignoring_case(key, isa::name_of(candidate))) return candidate;
  }
  return std::nullopt;
}

Setting read_bit_list(Attempt& attempt, const Operand& list, Modifier modifier) {
  if (list.kind != Operand::Kind::list || list.children.empty() || list.children.size() > 4) {
    return attempt.refuse(list.text, "{} takes a list with 0 or 1 for each operand, such as [0,1]",
                          isa::name_of(modifier));
  }
  unsigned bits = 0;
  for (size_t i = 0; i < list.children.size(); ++i) {
    const Setting bit = read_integer(attempt, list.children[i], "each entry", 0, 1);
    if (!bit) return std::nullopt;
    bits |= *bit << i;
  }
  const bool selects_scales = attempt.operation.has(isa::Slot::scale_a);
  const unsigned sources = selects_scales ? 2 : isa::selected_source_count(attempt.operation);
  const unsigned used = sources + (attempt.variant.encoding == Encoding::vop3);
  if (bits >> used != 0) attempt.warn(list.text, "only the first {} entries have an operand to act on", used);
  const unsigned source_bits = (1u << sources) - 1;
  const unsigned dst_bit = used > sources ? (bits >> sources & 1) << 3 : 0;
  return (isa::value_of(attempt.instruction, modifier) & ~source_bits) | (bits & source_bits) | dst_bit;
}

Setting read_omod(Attempt& attempt, const Operand& written) {
  const bool divides = equals_ignoring_case(written.name, "div");
  const Setting factor = read_integer(attempt, written.children[0], written.name);
  if (!factor) return std::nullopt;
  if (factor == 1) return static_cast<int64_t>(isa::OutputModifier::none);
  if (factor == 2)
    return static_cast<int64_t>(divides ? isa::OutputModifier::div2 : isa::OutputModifier::mul2);
  if (factor == 4 && !divides) return static_cast<int64_t>(isa::OutputModifier::mul4);
  return attempt.refuse(written.text, "the output modifiers are mul:2, mul:4 and div:2");
}

Setting read_dpp_control(Attempt& attempt, const Operand& written) {
  const bool has_value = written.kind == Operand::Kind::named;
  if (has_value && equals_ignoring_case(written.name, "quad_perm")) {
    const Operand& list = written.children[0];
    return read_quad(attempt, list,
                     list.kind == Operand::Kind::list ? list.children : std::span<const Operand>());
  }
  const Setting number = has_value ? read_integer(attempt, written.children[0], written.name) : 0;
  if (!number) return std::nullopt;
  for (const isa::NameRun& run : isa::kDppControls) {
    if (!equals_ignoring_case(key_of(written), run.text) || has_value != (run.count != 0)) continue;
    if (!has_value) return run.first_value;
    if (*number >= run.first_number && *number < run.first_number + run.count) {
      return run.first_value + *number - run.first_number;
    }
  }
  return attempt.refuse(written.text,
                        "the DPP controls are quad_perm:[a,b,c,d], row_shl, row_shr and row_ror:1 to 15, "
                        "wave_shl, wave_shr, wave_rol and wave_ror:1, row_mirror, row_half_mirror, "
                        "row_bcast:15 or 31, and from gfx90a on row_newbcast:0 to 15");
}

Setting read_format(Attempt& attempt, const Operand& value) {
  if (value.kind != Operand::Kind::list) return read_integer(attempt, value, "the format", 0, 127);
  std::optional<unsigned> data;
  std::optional<unsigned> number;
  for (const Operand& part : value.children) {
    const bool is_number = to_lower(part.name).starts_with("buf_num");
    std::optional<unsigned>& field = is_number ? number : data;
    if (field) return attempt.refuse(part.text, "a format has one data format and one number format");
    field = is_number ? read_name(attempt, part, isa::kNumberFormatNames, "a number format")
                      : read_name(attempt, part, isa::kDataFormatNames, "a data format");
    if (!field) return std::nullopt;
  }
  if (!data && !number) return attempt.refuse(value.text, "name a data format, a number format, or both");
  return data.value_or(attempt.instruction.data_format) | number.value_or(0) << 4;
}

Setting read_buffer_offset(Attempt& attempt, const Operand& value) {
  constexpr int64_t kLargest = 4095;
  const Setting offset = read_integer(attempt, value, "the offset", 0,
                                      value.value <= UINT16_MAX && value.value >= 0 ? UINT16_MAX : kLargest);
  if (offset > kLargest) {
    attempt.warn(value.text, "a buffer offset has only 12 bits, so {} becomes {}; put the rest in soffset",
                 *offset, *offset & kLargest);
  }
  return offset;
}

Setting read_offset(Attempt& attempt, const Operand& value) {
  switch (attempt.variant.encoding) {
    case Encoding::smem:
      attempt.instruction.offset_and_soffset = true;
      return bind_scalar_offset(attempt, value) ? Setting(attempt.instruction.offset) : std::nullopt;
    case Encoding::ds:
      if (attempt.operation.op == isa::Op::ds_swizzle_b32) return read_swizzle(attempt, value);
      return read_integer(attempt, value, "the offset", 0, UINT16_MAX);
    case Encoding::flat: return read_integer(attempt, value, "the offset", 0, 4095);
    case Encoding::global:
    case Encoding::scratch: return read_integer(attempt, value, "the offset", -4096, 4095);
    default: return read_buffer_offset(attempt, value);
  }
}

Setting read_bit_field(Attempt& attempt, const Operand& written, unsigned bits) {
  const Setting mask = read_integer(attempt, written.children[0], written.name);
  return mask ? Setting(truncate(attempt, written.children[0], written.name, *mask, bits)) : mask;
}

Setting read_bound_ctrl(Attempt& attempt, const Operand& written) {
  const Setting value = read_integer(attempt, written.children[0], "bound_ctrl", 0, 1);
  if (value == 0)
    attempt.warn(written.text, "bound_ctrl:0 sets the bit, as bound_ctrl:1 does; to clear it, leave it out");
  return value ? Setting(1) : value;
}

Setting read_flag(Attempt& attempt, const Operand& written, Modifier modifier) {
  if (written.kind == Operand::Kind::named) {
    return attempt.refuse(written.text, "'{}' takes no value", isa::name_of(modifier));
  }
  const bool is_set = word_of(written).size() == isa::name_of(modifier).size();
  if (!is_set && modifier == Modifier::tfe && attempt.variant.encoding == Encoding::mubuf) {
    return attempt.refuse(written.text, "buffer instructions have no 'notfe'; leave it out");
  }
  return is_set;
}

Setting read_setting(Attempt& attempt, const Operand& written, Modifier modifier) {
  if (isa::kFlags.has(modifier)) return read_flag(attempt, written, modifier);
  if (modifier == Modifier::dpp_control) return read_dpp_control(attempt, written);
  if (written.kind != Operand::Kind::named) {
    return attempt.refuse(written.text, "'{0}' needs a value: write {0}:VALUE", written.text);
  }
  const Operand& value = written.children[0];
  switch (modifier) {
    case Modifier::format: return read_format(attempt, value);
    case Modifier::offset:
      if (isa::is_flat(attempt.variant.encoding) || equals_ignoring_case(written.name, "offset"))
        return read_offset(attempt, value);
      return attempt.refuse(written.text,
                            "only flat, global and scratch instructions call it '{}'; write 'offset'",
                            written.name);
    case Modifier::offset0:
    case Modifier::offset1: return read_integer(attempt, value, "an offset in elements", 0, UINT8_MAX);
    case Modifier::cbsz:
    case Modifier::blgp: return read_integer(attempt, value, written.name, 0, 7);
    case Modifier::abid: return read_integer(attempt, value, written.name, 0, 15);
    case Modifier::fi: return read_integer(attempt, value, written.name, 0, 1);
    case Modifier::bitop3: return read_bit_field(attempt, written, 8);
    case Modifier::dmask:
    case Modifier::row_mask:
    case Modifier::bank_mask: return read_bit_field(attempt, written, 4);
    case Modifier::omod: return read_omod(attempt, written);
    case Modifier::dst_sel:
    case Modifier::src0_sel:
    case Modifier::src1_sel: return read_name(attempt, value, isa::kSelectNames, "a part of a dword");
    case Modifier::dst_unused:
      return read_name(attempt, value, isa::kUnusedNames, "a way to fill unused bits");
    case Modifier::bound_ctrl: return read_bound_ctrl(attempt, written);
    default: return read_bit_list(attempt, value, modifier);
  }
}

// Modifiers are written in rising rank. The cache policy bits share one.
int rank_of(const Attempt& attempt, Modifier modifier) {
  if (modifier == Modifier::lds && attempt.operation.op == isa::Op::buffer_store_lds_dword)
    modifier = Modifier::unorm;
  return static_cast<int>(isa::kCachePolicy.has(modifier) ? Modifier::glc : modifier);
}

// llvm-mc lets these be spelt out on chips that lack them.
bool is_harmless(const Attempt& attempt, const Operand& written, Modifier modifier) {
  const Encoding encoding = attempt.variant.encoding;
  if (encoding == Encoding::smem && attempt.operation.memory.action != isa::Action::cache &&
      attempt.operation.has(isa::Slot::soffset)) {
    return is_word(written, "noglc") || is_word(written, "noslc");
  }
  if (encoding == Encoding::vop3) {
    const isa::Operation& op = attempt.operation;
    const bool converts_float = op.has(isa::Slot::dst) && isa::is_float(op.type(isa::Slot::src0));
    const bool compares_floats = !op.has(isa::Slot::dst) && isa::is_float(op.type(isa::Slot::src1));
    return (op.traits.clamp || converts_float || compares_floats) && is_word(written, "noclamp");
  }
  return encoding == Encoding::flat && modifier == Modifier::offset && written.kind == Operand::Kind::named &&
         written.children[0].kind == Operand::Kind::integer && written.children[0].value == 0;
}

bool bind_split_format(Attempt& attempt, std::span<const Operand> written) {
  if (written.size() > 2 || (written.size() == 2 && equals_ignoring_case(written[0].name, written[1].name))) {
    return attempt.fail(written.back().text, "'{}' is given twice", written.back().name);
  }
  for (const Operand& part : written) {
    const bool is_data = equals_ignoring_case(part.name, "dfmt");
    const Setting value = read_integer(attempt, part.children[0], part.name, 0, is_data ? 15 : 7);
    if (!value) return false;
    (is_data ? attempt.instruction.data_format : attempt.instruction.number_format) = *value;
  }
  return true;
}

}  // namespace

std::optional<Modifier> modifier_named(const Operand& written) {
  const std::string_view key = key_of(written);
  if (key.empty()) return std::nullopt;
  if (const auto modifier = find_in(isa::ModifierSet::all(), key)) return modifier;
  if (equals_ignoring_case(key, "div")) return Modifier::omod;
  if (equals_ignoring_case(key, "inst_offset")) return Modifier::offset;
  for (const isa::NameRun& run : isa::kDppControls) {
    if (equals_ignoring_case(key, run.text)) return Modifier::dpp_control;
  }
  return equals_ignoring_case(key.substr(0, 2), "no") ? find_in(kNegatable, key.substr(2)) : std::nullopt;
}

bool is_split_format(const Operand& written) {
  return written.kind == Operand::Kind::named &&
         (equals_ignoring_case(written.name, "dfmt") || equals_ignoring_case(written.name, "nfmt"));
}

bool bind_modifiers(Attempt& attempt, std::span<const Operand> split_format,
                    std::span<const Operand> written) {
  isa::ModifierSet seen;
  seen.add(Modifier::format, !split_format.empty());
  if (!bind_split_format(attempt, split_format)) return false;
  int rank = 0;
  for (size_t i = 0; i < written.size(); ++i) {
    std::optional<Modifier> modifier = find_in(attempt.variant.modifiers, key_of(written[i]));
    if (!modifier) modifier = modifier_named(written[i]);
    if (!modifier) return explain_unknown_modifier(attempt, written[i]);
    if (!attempt.variant.modifiers.has(*modifier) && !is_harmless(attempt, written[i], *modifier)) {
      return explain_foreign_modifier(attempt, written[i], *modifier);
    }
    ++attempt.progress;
    if (seen.has(*modifier))
      return attempt.fail(written[i].text, "'{}' repeats a modifier that is already given", written[i].text);
    if (rank_of(attempt, *modifier) < rank) {
      return attempt.fail(written[i].text, "modifiers have a fixed order: '{}' must come before '{}'",
                          written[i].text, written[i - 1].text);
    }
    const Setting setting = read_setting(attempt, written[i], *modifier);
    if (!setting) return false;
    isa::set_value(attempt.instruction, *modifier, *setting);
    seen.add(*modifier);
    rank = rank_of(attempt, *modifier);
  }
  return attempt.variant.encoding != Encoding::dpp || seen.has(Modifier::dpp_control) ||
         attempt.fail(attempt.statement.mnemonic_text,
                      "DPP needs a control, such as row_shr:1 or quad_perm:[0,1,2,3]");
}

}  // namespace gcn::as
