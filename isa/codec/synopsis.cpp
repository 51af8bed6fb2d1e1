#include "isa/codec/synopsis.hpp"

#include <array>

namespace gcn::isa {
namespace {

std::string_view immediate_name(Immediate immediate) {
  switch (immediate) {
    case Immediate::branch: return "label";
    case Immediate::hwreg: return "hwreg(...)";
    case Immediate::sendmsg: return "sendmsg(...)";
    case Immediate::waitcnt: return "counters";
    case Immediate::gpr_idx: return "gpr_idx(...)";
    case Immediate::probe: return "mode";
    default: return "imm16";
  }
}

std::string_view slot_name(const Operation& op, const Parameter& parameter) {
  const Accepts accepts = parameter.accepts;
  if (accepts.vcc) return "vcc";
  if (accepts.literal && !accepts.inline_constant) return "literal";
  switch (parameter.slot) {
    case Slot::dst: return accepts.vgpr ? "vdst" : accepts.agpr ? "adst" : "sdst";
    case Slot::sdst: return "sdst";
    case Slot::src0: return "src0";
    case Slot::src1: return "src1";
    case Slot::src2: return "src2";
    case Slot::address: return "vaddr";
    case Slot::data0: return op.has(Slot::data1) ? "vdata0" : accepts.vgpr ? "vdata" : "sdata";
    case Slot::data1: return "vdata1";
    case Slot::data2: return "vdata2";
    case Slot::data3: return "vdata3";
    case Slot::base: return is_flat(op.family) ? "saddr" : op.family == Encoding::smem ? "sbase" : "srsrc";
    case Slot::soffset: return "soffset";
    case Slot::scale_a: return "scale_a";
    case Slot::scale_b: return "scale_b";
    default: return "ssampler";
  }
}

}  // namespace

std::string_view name_of(const Variant& variant, const Parameter& parameter) {
  switch (parameter.kind) {
    case Parameter::Kind::immediate: return immediate_name(variant.operation->immediate);
    case Parameter::Kind::attribute: return "attrN.c";
    case Parameter::Kind::interpolant: return "p10/p20/p0";
    case Parameter::Kind::export_target: return "target";
    default: return slot_name(*variant.operation, parameter);
  }
}

std::string operand_synopsis(const Variant& variant) {
  std::string text;
  std::string_view separator;
  for (const Parameter& parameter : variant.parameters()) {
    text.append(separator).append(name_of(variant, parameter));
    separator = parameter.kind == Parameter::Kind::export_target ? " " : ", ";
  }
  return text;
}

std::string modifier_synopsis(const Variant& variant) {
  std::string text;
  for (ModifierSet rest = variant.modifiers; !rest.empty();) {
    const Modifier modifier = rest.take_first();
    text.append(text.empty() ? "" : " ").append(name_of(modifier));
    if (modifier == Modifier::omod) text += "/div";
    if (modifier == Modifier::dpp_control) text += "/row_*/wave_*";
  }
  return text;
}

std::string_view name_of(Encoding encoding) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"",      "SOP1",  "SOP2",   "SOPK", "SOPC",   "SOPP",    "SMEM", "VOP1",
       "VOP2",  "VOPC",  "VINTRP", "VOP3", "VOP3P",  "SDWA",    "DPP",  "DS",
       "MUBUF", "MTBUF", "MIMG",   "FLAT", "GLOBAL", "SCRATCH", "EXP"});
  static_assert(kNames.size() == static_cast<size_t>(Encoding::exp) + 1);
  return kNames[static_cast<size_t>(encoding)];
}

std::string_view name_of(Type type) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"",       "i16", "u16",  "f16",  "bf16", "pk_i16", "pk_f16", "pk_bf16", "b32",
       "i32",    "u32", "f32",  "b64",  "i64",  "u64",    "f64",    "mask",    "pk_b32",
       "pk_f32", "b96", "b128", "b192", "b256", "b512",   "b1024"});
  static_assert(kNames.size() == static_cast<size_t>(Type::b1024) + 1);
  return kNames[static_cast<size_t>(type)];
}

}  // namespace gcn::isa
