#include "tests/isa/codec/statements.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

#include "isa/codec/names.hpp"
#include "isa/support/text.hpp"

namespace gcn::test {
namespace {

using isa::Encoding;
using isa::Immediate;
using isa::Modifier;
using Kind = isa::Parameter::Kind;

constexpr std::string_view kInlineConstants =
    "0;1;64;-1;-16;0.0;0.5;-0.5;1.0;-1.0;2.0;-2.0;4.0;-4.0;0.15915494";
constexpr std::string_view kOtherNumbers =
    "65;-17;-100;0x1234;0x1234;0xffff;0xfff0;0x8000;-32768;-32769;0x10000;0x3c00;0x3118;0xb800;0x3c003c00;"
    "0x3c000000;"
    "0x3f800000;0x3e22f983;0x80000000;0xffffffff;0xfffffff0;0xffff3c00;0x10001;-2147483648;-2147483649;"
    "0x100000000;"
    "0xffffffffffffffff;0xffffffffbf800000;0xffffffffffffbc00;0x3ff00000;0x3ff0000000000000;"
    "0x3fc45f306dc9c882;"
    "1.5;-0.0;0.1;1.0001;1.00000001;65504.0;65520.0;1e10;1e39;6e-8;5.9604644775390625e-8;1e-40;1."
    "401298464324817e-45;"
    "0.15915494309189532;0.1592;lit(1);lit(0.5);elsewhere";
constexpr std::string_view kNamedRegisters =
    "vcc;vcc_lo;vcc_hi;exec;exec_lo;exec_hi;m0;flat_scratch;flat_scratch_lo;flat_scratch_hi;xnack_mask;xnack_"
    "mask_hi;"
    "tba;tba_lo;tma;tma_hi;src_scc;vccz;execz;lds_direct;src_lds_direct;null;src_shared_base;private_limit;"
    "src_pops_exiting_wave_id;a1;off";
constexpr std::string_view kFieldValues =
    "0;0;1;1;2;3;4;7;8;15;16;31;32;63;64;127;128;255;256;4095;4096;0x7fff;0x8000;65535;65536;0xfffff;"
    "0x100000;"
    "0xffffffff;0x100000000;-1;-4096;-4097;-32768;-32769;-0x100000;-0x100001";

std::string register_range(std::string_view file, unsigned first, unsigned count) {
  return count == 1 ? fmt::format("{}{}", file, first)
                    : fmt::format("{}[{}:{}]", file, first, first + count - 1);
}

// Sets the modifiers that a variant cannot do without.
std::string required_modifiers(const isa::Variant& variant, isa::Instruction& instruction) {
  const isa::Operation& op = *variant.operation;
  if (variant.encoding == Encoding::dpp) return isa::has_wide_operand(op) ? " row_newbcast:1" : " row_shl:1";
  if (op.traits.gds_only) return " gds";
  if (op.op == isa::Op::buffer_store_lds_dword) return " lds";
  if (variant.encoding != Encoding::mimg) return "";
  instruction.dmask = op.type(isa::Slot::data0) == isa::Type::b64 ? 3 : 1;
  return fmt::format(" dmask:{}", instruction.dmask);
}

std::string plain_parameter(const isa::Parameter& parameter, unsigned first, unsigned dwords) {
  switch (parameter.kind) {
    case Kind::attribute: return "attr1.y";
    case Kind::interpolant: return "p20";
    case Kind::export_target: return "pos1";
    case Kind::operand: break;
    default: return "1";
  }
  const isa::Accepts accepts = parameter.accepts;
  if (dwords == 0 || (accepts.off && parameter.slot == isa::Slot::base)) return "off";
  if (accepts.vcc) return "vcc";
  if (accepts.agpr) return register_range("a", 2 * first, dwords);
  if (accepts.vgpr) return register_range("v", first, dwords);
  if (accepts.inline_constant && parameter.slot == isa::Slot::src1) return "2";
  return accepts.scalar ? register_range("s", first, dwords) : "0x1234";
}

bool is_dropped(const isa::Parameter& parameter, unsigned dwords) {
  return parameter.kind == Kind::operand && parameter.slot == isa::Slot::dst && dwords == 0;
}

std::string_view forcing_suffix(const isa::Variant& variant) {
  return variant.encoding == Encoding::sdwa ? "_sdwa" : variant.suffix;
}

}  // namespace

std::string plain_statement(const isa::Target& target, const isa::Variant& variant) {
  isa::Instruction instruction = isa::blank_instruction(variant);
  const std::string modifiers = required_modifiers(variant, instruction);
  std::vector<std::string> operands;
  for (const isa::Parameter& parameter : variant.parameters()) {
    const unsigned dwords = isa::operand_dwords(target, instruction, parameter.slot);
    if (!is_dropped(parameter, dwords))
      operands.push_back(plain_parameter(parameter, 16 * operands.size() + 4, dwords));
  }
  return fmt::format("{}{} {}{}", variant.operation->form(target).mnemonic, forcing_suffix(variant),
                     fmt::join(operands, ", "), modifiers);
}

RandomStatements::RandomStatements(const isa::Target& target, unsigned seed)
    : target_(target), random_(seed) {
  std::map<std::pair<Encoding, Encoding>, std::vector<const isa::Variant*>> groups;
  for (const isa::Variant& variant : isa::InstructionSet::of(target).variants()) {
    groups[{variant.operation->matrix ? Encoding::none : variant.operation->family, variant.encoding}]
        .push_back(&variant);
  }
  for (const auto& [key, variants] : groups) by_encoding_.push_back(variants);
}

std::string RandomStatements::next() {
  const std::vector<const isa::Variant*>& group = by_encoding_[below(by_encoding_.size())];
  const isa::Variant& variant = *group[below(group.size())];
  prefers_agprs_ = chance(50);
  isa::Instruction instruction = isa::blank_instruction(variant);
  const std::vector<std::string> tail = modifiers(variant, instruction);
  if (isa::is_flat(variant.encoding) && variant.operation->has(isa::Slot::base) && chance(50)) {
    instruction.base.kind = isa::OperandKind::scalar;
  }
  std::vector<std::string> operands;
  for (const isa::Parameter& each : variant.parameters()) {
    const bool dropped = is_dropped(each, isa::operand_dwords(target_, instruction, each.slot));
    if (variant.encoding == Encoding::mtbuf && each.slot == isa::Slot::soffset && chance(20)) {
      operands.push_back(pick("dfmt:4;nfmt:7;dfmt:15, nfmt:2;nfmt:1, dfmt:0;dfmt:16;nfmt:8"));
    }
    if (dropped == chance(each.accepts.vcc ? 15 : 2)) operands.push_back(parameter(each, instruction));
  }
  if (chance(1)) operands.push_back(vgprs(1));
  return fmt::format("{} {} {}", mnemonic(variant), fmt::join(operands, ", "), fmt::join(tail, " "));
}

std::string RandomStatements::pick(std::string_view alternatives) {
  const std::vector<std::string_view> parts = split(alternatives, ';');
  return std::string(parts[below(parts.size())]);
}

std::string RandomStatements::mnemonic(const isa::Variant& variant) {
  const isa::Operation& op = *variant.operation;
  std::string_view stem = op.form(target_).mnemonic;
  if (chance(3)) stem = op.name;
  if (chance(5) && !op.alias.empty()) stem = op.alias;
  if (chance(2)) stem = isa::all_operations()[(static_cast<size_t>(op.op) + 1) % isa::kOpCount].name;
  if (chance(4)) return std::string(stem) + pick("_e32;_e64;_sdwa;_dpp");
  return fmt::format("{}{}", stem, chance(50) ? forcing_suffix(variant) : "");
}

std::string RandomStatements::parameter(const isa::Parameter& parameter,
                                        const isa::Instruction& instruction) {
  switch (parameter.kind) {
    case Kind::immediate: return immediate(isa::operation(instruction.op).immediate);
    case Kind::attribute: return pick("attr0.x;attr1.y;attr31.z;attr32.w;attr5.x;attr33.x;attr1.q");
    case Kind::interpolant: return pick("p0;p10;p20;p0;p10;p20;p1;0");
    case Kind::export_target:
      return pick("mrt0;mrt7;mrtz;null;pos0;pos3;param0;param31;mrt8;pos4;param32;prim");
    case Kind::scalar_offset:
      if (chance(60)) return pick(kFieldValues);
      break;
    case Kind::operand: break;
  }

  unsigned dwords = isa::operand_dwords(target_, instruction, parameter.slot);
  const bool is_saddr = parameter.slot == isa::Slot::base && parameter.accepts.off;
  if ((dwords == 0 || (is_saddr && !instruction.base)) && chance(90)) return "off";
  if (instruction.encoding == Encoding::mimg && parameter.slot == isa::Slot::address) dwords += below(4);
  if (dwords == 0 || chance(3)) dwords = 1 + below(5);
  const std::string operand = chance(12) ? any_operand(dwords) : fitting_operand(parameter.accepts, dwords);
  return with_source_modifier(operand, parameter.accepts);
}

std::string RandomStatements::fitting_operand(isa::Accepts accepts, unsigned dwords) {
  if (accepts.vcc) return "vcc";
  if (accepts.off && chance(10)) return "off";
  if (accepts.inline_constant && chance(30)) return pick(chance(50) ? kInlineConstants : kOtherNumbers);
  if (accepts.agpr && (!accepts.vgpr || prefers_agprs_ == chance(90))) return "a" + vgprs(dwords).substr(1);
  if (accepts.vgpr && (!accepts.scalar || chance(60))) return vgprs(dwords);
  return accepts.scalar ? scalars(dwords) : pick(kOtherNumbers);
}

std::string RandomStatements::any_operand(unsigned dwords) {
  switch (below(6)) {
    case 0: return vgprs(dwords);
    case 1: return scalars(dwords);
    case 2: return pick(chance(50) ? kInlineConstants : kOtherNumbers);
    default: return pick(kNamedRegisters);
  }
}

std::string RandomStatements::with_source_modifier(const std::string& operand, isa::Accepts accepts) {
  if (accepts.sext && chance(30)) return "sext(" + operand + ")";
  if (!chance(accepts.neg ? 30 : accepts.literal ? 10 : 1)) return operand;
  const bool takes_minus = operand[0] == 'v' || operand[0] == 's';
  return fmt::format(
      fmt::runtime(takes_minus && chance(30) ? "-{}"
                                             : pick("neg({});abs({});|{}|;-|{}|;neg(abs({}));sext({})")),
      operand);
}

std::string RandomStatements::vgprs(unsigned dwords) {
  const unsigned first = chance(5) ? 257 - dwords - below(4) : below(chance(50) ? 8 : 240);
  return register_range("v", target_.aligns_vgpr_tuples && chance(95) ? first & ~1u : first, dwords);
}

std::string RandomStatements::scalars(unsigned dwords) {
  if (dwords <= 2 && chance(20))
    return pick(dwords == 1 ? "m0;vcc_lo;vcc_hi;exec_lo;exec_hi" : "vcc;vcc;exec;flat_scratch");
  const unsigned alignment = chance(5) ? 1 : std::min(4u, std::bit_ceil(dwords));
  if (chance(10)) return register_range("ttmp", below(17) / alignment * alignment, dwords);
  return register_range(
      "s", (chance(10) ? 96 + below(10) : below(chance(50) ? 4 : 96)) / alignment * alignment, dwords);
}

std::string RandomStatements::immediate(Immediate kind) {
  const auto name_from = [this](isa::Names names) { return std::string(names[below(names.size())].text); };
  if (chance(25)) return pick(kFieldValues);
  std::string text;
  switch (kind) {
    case Immediate::hwreg:
      text = "hwreg(" +
             (chance(70) ? name_from(isa::kHardwareRegisterNames) : pick("0;1;20;63;64;-1;HW_REG_HW_ID1"));
      return text + pick(");, 0, 32);, 3, 5);, 31, 1);, 31, 32);, 32, 1);, 0, 0);, 0, 33);, 1)");
    case Immediate::sendmsg:
      text = "sendmsg(" + (chance(50)   ? pick("MSG_GS;MSG_GS_DONE;MSG_SYSMSG;2;3;15")
                           : chance(70) ? name_from(isa::kMessageNames)
                                        : pick("0;1;11;16"));
      if (chance(35)) return text + ")";
      text += ", " + (chance(50) ? name_from(isa::Message{chance(60) ? 3u : 15u}.operation_names())
                                 : pick("0;1;2;3;4;5;7;8"));
      return text + pick(");););, 0);, 1);, 3);, 4)");
    case Immediate::waitcnt:
      do {
        text += (text.empty() ? "" : pick(" ; & ;, ")) +
                pick("vmcnt;lgkmcnt;expcnt;vmcnt_sat;expcnt_sat;lgkmcnt_sat;vscnt");
        text += "(" + pick("0;0;1;3;7;8;15;16;63;64;-1") + ")";
      } while (chance(50));
      return text;
    case Immediate::gpr_idx:
      return "gpr_idx(" + pick(";SRC0;DST;SRC1,SRC2;DST,SRC0,SRC2,SRC1;DST,DST;SRC3") + ")";
    default: return kind == Immediate::branch && chance(30) ? "1f" : pick(kFieldValues);
  }
}

std::vector<std::string> RandomStatements::modifiers(const isa::Variant& variant,
                                                     isa::Instruction& instruction) {
  isa::ModifierSet chosen;
  for (isa::ModifierSet rest = variant.modifiers; !rest.empty();) {
    const Modifier each = rest.take_first();
    const bool is_needed = each == Modifier::dpp_control || each == Modifier::dmask;
    chosen.add(each, chance(is_needed ? 95 : 30));
  }
  if (chance(8)) chosen.add(static_cast<Modifier>(below(isa::kModifierCount)));
  if (chance(3)) chosen.add(chance(50) ? Modifier::clamp : Modifier::omod);
  std::vector<std::string> texts;
  while (!chosen.empty()) texts.push_back(modifier(chosen.take_first(), instruction));
  if (texts.size() > 1 && chance(5)) std::swap(texts[0], texts[1 + below(texts.size() - 1)]);
  if (!texts.empty() && chance(1)) texts.push_back(texts.back());
  return texts;
}

std::string RandomStatements::modifier(Modifier modifier, isa::Instruction& instruction) {
  const std::string name(isa::name_of(modifier));
  if (isa::kFlags.has(modifier)) {
    if (chance(4) && modifier != Modifier::compr) return "no" + name;  // `nocompr` crashes llvm-mc.
    isa::set_value(instruction, modifier, true);
    return name;
  }
  switch (modifier) {
    case Modifier::format:
      return "format:" +
             pick(
                 "0;77;127;128;[BUF_DATA_FORMAT_32];[BUF_NUM_FORMAT_SNORM_OGL];[BUF_NUM_FORMAT_RESERVED_6];"
                 "[BUF_DATA_FORMAT_8_8,BUF_NUM_FORMAT_UINT];[BUF_NUM_FORMAT_FLOAT,BUF_DATA_FORMAT_32_32];"
                 "[BUF_DATA_FORMAT_8,BUF_DATA_FORMAT_16];[BUF_FMT_8_UNORM]");
    case Modifier::offset:
      return "offset:" +
             (instruction.op == isa::Op::ds_swizzle_b32 && chance(80) ? swizzle() : pick(kFieldValues));
    case Modifier::dmask:
      instruction.dmask = chance(50) ? 1 << below(2) | 1 : below(16);
      return fmt::format("dmask:{}", instruction.dmask + 16 * chance(2));
    case Modifier::op_sel:
    case Modifier::op_sel_hi:
    case Modifier::neg:
    case Modifier::neg_lo:
    case Modifier::neg_hi: return name + ":" + bit_list();
    case Modifier::omod: return pick("mul:2;mul:4;div:2;mul:2;mul:4;div:2;mul:1;div:1;mul:3;div:4");
    case Modifier::dst_sel:
    case Modifier::src0_sel:
    case Modifier::src1_sel:
      return name + ":" + pick("BYTE_0;BYTE_1;BYTE_2;BYTE_3;WORD_0;WORD_1;DWORD;DWORD;WORD_2");
    case Modifier::dst_unused: return name + ":" + pick("UNUSED_PAD;UNUSED_SEXT;UNUSED_PRESERVE");
    case Modifier::dpp_control:
      return pick(
          "quad_perm:[0,1,2,3];quad_perm:[3,3,0,1];row_shl:1;row_shl:15;row_shr:7;row_ror:15;wave_shl:1;"
          "wave_rol:1;wave_shr:1;wave_ror:1;row_mirror;row_half_mirror;row_bcast:15;row_bcast:31;"
          "quad_perm:[0,1,2,4];row_shl:0;row_shr:16;wave_shl:2;row_bcast:16;row_share:1;"
          "row_newbcast:0;row_newbcast:1;row_newbcast:7;row_newbcast:15;row_newbcast:16");
    case Modifier::cbsz:
    case Modifier::blgp:
      isa::set_value(instruction, modifier, below(9));
      return fmt::format("{}:{}", name, isa::value_of(instruction, modifier));
    case Modifier::fi:
    case Modifier::bound_ctrl: return name + ":" + pick("0;1;0;1;2");
    default: return name + ":" + (chance(70) ? std::to_string(below(16)) : pick(kFieldValues));
  }
}

std::string RandomStatements::bit_list() {
  std::vector<unsigned> bits(chance(90) ? 2 + below(3) : 1 + 4 * below(2));
  for (unsigned& bit : bits) bit = below(chance(2) ? 3 : 2);
  return fmt::format("[{}]", fmt::join(bits, ","));
}

std::string RandomStatements::swizzle() {
  const std::string size = pick("1;2;4;8;16;32;64;3;0");
  return "swizzle(" +
         fmt::format(fmt::runtime(
                         pick("SWAP,{};REVERSE,{};BROADCAST,{},1;BROADCAST,8,{};QUAD_PERM,0,3,{},1;"
                              "BITMASK_PERM,\"01pip\";BITMASK_PERM,\"ii10\";FFT,{};ROTATE,1,{};ROTATE,{},5")),
                     size) +
         ")";
}

}  // namespace gcn::test
