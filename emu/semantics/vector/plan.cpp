#include "emu/semantics/vector/plan.hpp"

#include "emu/semantics/vector/loop_table.hpp"

namespace gcn::emu {
namespace {

using isa::Op;
using isa::Select;
using isa::Type;
using Shape = VectorSource::Shape;
using SourceKind = VectorSource::Kind;

constexpr uint32_t kLowSign = 0x8000;
constexpr uint32_t kHighSign = 0x80000000;

constexpr bool has_bit(uint8_t mask, IndexSlot slot) {
  return (mask >> static_cast<unsigned>(slot) & 1) != 0;
}
constexpr Select word(bool high) { return high ? Select::word1 : Select::word0; }

VectorSource plain_source(const isa::Operand& operand, IndexSlot slot, const StepSettings& settings) {
  if (operand.is_vgpr()) return {SourceKind::vgpr, operand.dwords, operand.index, slot};
  if (operand.is(isa::Special::lds_direct)) return {SourceKind::lds_direct};
  const ScalarSource scalar = ScalarSource::of(operand, settings);
  if (operand.type == Type::mask) return {.kind = SourceKind::mask, .scalar = scalar};
  return {.kind = SourceKind::scalar, .dwords = operand.dwords, .scalar = scalar};
}

void add_sign_modifiers(VectorSource& source, const isa::Operand& operand, uint32_t sign) {
  if (operand.abs) source.cleared |= sign;
  if (operand.neg) source.flipped |= sign;
}

VectorSource widened(VectorSource source, bool high) {
  source.shape = Shape::widened_half;
  source.low = word(high);
  return source;
}

/// In v_*_mix*, op_sel_hi says that a source is an f16, and op_sel says which one.
VectorSource mixed_source(const isa::Instruction& instruction, IndexSlot slot, const StepSettings& settings) {
  isa::Operand operand = instruction.src[static_cast<size_t>(slot)];
  const bool is_half = has_bit(instruction.op_sel_hi, slot);
  operand.type = is_half ? Type::f16 : Type::f32;
  VectorSource source = plain_source(operand, slot, settings);
  if (is_half) source = widened(source, has_bit(instruction.op_sel, slot));
  add_sign_modifiers(source, operand, kHighSign);
  return source;
}

void arrange_halves(VectorSource& source, const isa::Instruction& instruction, IndexSlot slot) {
  source.low = word(has_bit(instruction.op_sel, slot));
  source.high = word(has_bit(instruction.op_sel_hi, slot));
  if (source.low != Select::word0 || source.high != Select::word1) source.shape = Shape::two_words;
  if (has_bit(instruction.neg_hi, slot)) source.flipped |= kHighSign;
}

/// Outside VOP3P, neg and abs act on both halves. But v_dot2c_f32_bf16 takes them for neg_lo and neg_hi.
void add_signs_of_pair(VectorSource& source, const isa::Operand& operand, Op op) {
  if (op != Op::v_dot2c_f32_bf16) return add_sign_modifiers(source, operand, kLowSign | kHighSign);
  source.flipped = (operand.neg ? kLowSign : 0) | (operand.abs ? kHighSign : 0);
}

VectorSource modified_source(const isa::Instruction& instruction, IndexSlot slot,
                             const StepSettings& settings) {
  if (isa::operation(instruction.op).traits.mix) return mixed_source(instruction, slot, settings);

  const isa::Operand& operand = instruction.src[static_cast<size_t>(slot)];
  VectorSource source = plain_source(operand, slot, settings);
  const bool has_pair_modifiers = instruction.encoding == isa::Encoding::vop3p;
  if (isa::is_packed(operand.type) && has_pair_modifiers) {
    arrange_halves(source, instruction, slot);
  } else if (instruction.encoding == isa::Encoding::sdwa && slot != IndexSlot::src2) {
    source.low = instruction.sdwa.src_sel[static_cast<size_t>(slot)];
  } else if (isa::is_16_bit(operand.type) && has_bit(instruction.op_sel, slot)) {
    source.low = Select::word1;
  }
  if (source.low != Select::dword && source.high == Select::dword) {
    source.shape = operand.sext ? Shape::signed_field : Shape::field;
  }
  if (isa::is_packed(operand.type) && !has_pair_modifiers) {
    add_signs_of_pair(source, operand, instruction.op);
    return source;
  }
  add_sign_modifiers(source, operand,
                     isa::is_16_bit(operand.type) || isa::is_packed(operand.type) ? kLowSign : kHighSign);
  return source;
}

void plan_ordinary_parameters(VectorPlan& plan, const isa::Instruction& instruction,
                              const StepSettings& settings) {
  const auto add = [&plan](const VectorSource& source) { plan.parameters[plan.parameter_count++] = source; };
  for (IndexSlot slot : {IndexSlot::src0, IndexSlot::src1, IndexSlot::src2}) {
    if (instruction.src[static_cast<size_t>(slot)]) add(modified_source(instruction, slot, settings));
  }
  const isa::Implicit reads = isa::operation(instruction.op).reads;
  if (reads.dst) add(plain_source(instruction.dst, IndexSlot::dst, settings));
  if (isa::operation(instruction.op).traits.truth_table) {
    const isa::Operand table{.kind = isa::OperandKind::literal,
                             .type = Type::b32,
                             .dwords = 1,
                             .literal = instruction.truth_table};
    add(plain_source(table, IndexSlot::src2, settings));
  }
  if (reads.vcc) add({.kind = SourceKind::mask, .scalar = {ScalarSource::Kind::pair, isa::kVcc}});
}

/// Interpolation is an fma or a move whose sources include parameters from LDS.
void plan_interpolation(VectorPlan& plan, const isa::Instruction& instruction, const StepSettings& settings) {
  const isa::Interpolation& where = instruction.interpolation;
  const auto parameter = [&where](int dword) {
    return VectorSource{
        .kind = SourceKind::parameter, .index = static_cast<uint16_t>(dword), .attribute = where.attribute};
  };
  const VectorSource p0 = parameter(2 * where.channel);
  const VectorSource p10 = parameter(2 * where.channel + 1);
  const VectorSource p20 = parameter(8 + where.channel);
  const VectorSource coordinate = modified_source(instruction, IndexSlot::src0, settings);
  const auto half = [&where](const VectorSource& source) { return widened(source, where.high); };

  plan.parameter_count = instruction.op == Op::v_interp_mov_f32 ? 1 : 3;
  switch (instruction.op) {
    case Op::v_interp_mov_f32: {
      const uint32_t which = instruction.src[0].literal;
      plan.parameters = {which == 0 ? p10 : which == 1 ? p20 : p0};
      break;
    }
    case Op::v_interp_p1_f32: plan.parameters = {p10, coordinate, p0}; break;
    case Op::v_interp_p2_f32:
      plan.parameters = {p20, coordinate, plain_source(instruction.dst, IndexSlot::dst, settings)};
      break;
    case Op::v_interp_p1ll_f16: plan.parameters = {half(p10), coordinate, half(p0)}; break;
    case Op::v_interp_p1lv_f16:
      plan.parameters = {half(p10), coordinate,
                         half(plain_source(instruction.src[2], IndexSlot::src2, settings))};
      add_sign_modifiers(plan.parameters[2], instruction.src[2], kHighSign);
      break;
    default:
      plan.parameters = {half(p20), coordinate, modified_source(instruction, IndexSlot::src2, settings)};
  }
}

/// All other 16-bit results clear the upper half of their register.
bool keeps_upper_half(Op op, const isa::Target& target) {
  switch (op) {
    case Op::v_mac_f16:
    case Op::v_madak_f16:
    case Op::v_madmk_f16: return target.alu.writes_half_registers;
    case Op::v_mad_f16:
    case Op::v_mad_u16:
    case Op::v_mad_i16:
    case Op::v_fma_f16:
    case Op::v_div_fixup_f16:
    case Op::v_bitop3_b16:
    case Op::v_ashr_pk_i8_i32:
    case Op::v_ashr_pk_u8_i32:
    case Op::v_interp_p2_f16:
    case Op::v_mad_mixlo_f16:
    case Op::v_fma_mixlo_f16: return true;
    default: return false;
  }
}

bool writes_upper_half(const isa::Instruction& instruction) {
  if (instruction.op == Op::v_mad_mixhi_f16 || instruction.op == Op::v_fma_mixhi_f16) return true;
  return isa::is_16_bit(instruction.dst.type) && has_bit(instruction.op_sel, IndexSlot::dst);
}

VectorDestination plan_destination(const isa::Instruction& instruction, const isa::Target& target) {
  if (!instruction.dst.is_vgpr()) return {};
  VectorDestination destination{instruction.dst.index, instruction.dst.dwords};
  if (instruction.encoding == isa::Encoding::sdwa) {
    destination.field = instruction.sdwa.dst_sel;
    destination.unused = instruction.sdwa.dst_unused;
  } else if (writes_upper_half(instruction)) {
    destination.field = Select::word1;
  } else if (keeps_upper_half(instruction.op, target)) {
    destination.field = Select::word0;
  }
  return destination;
}

/// v_rndne and the approximations, which give their nearest answer in every mode.
bool ignores_rounding(std::string_view name) {
  for (std::string_view stem : {"v_rndne", "v_rcp", "v_rsq", "v_sqrt", "v_exp", "v_log", "v_sin", "v_cos"}) {
    if (name.starts_with(stem)) return true;
  }
  return false;
}

RoundingField rounding_field(const isa::Instruction& instruction) {
  if (!isa::is_float(instruction.dst.type) || ignores_rounding(isa::operation(instruction.op).name)) {
    return RoundingField::none;
  }
  return instruction.dst.type == Type::f32 ? RoundingField::f32 : RoundingField::f64_f16;
}

void plan_loops(VectorPlan& plan, const isa::Instruction& instruction, HostSimd simd) {
  plan.relative_source = instruction.op == Op::v_movrels_b32 || instruction.op == Op::v_movrelsd_b32;
  plan.relative_destination = instruction.op == Op::v_movreld_b32 || instruction.op == Op::v_movrelsd_b32;
  const Op op = plan.relative_source || plan.relative_destination ? Op::v_mov_b32 : instruction.op;

  plan.saturates = instruction.clamp && saturating_loops_of(op);
  plan.loop = (plan.saturates ? saturating_loops_of(op) : loops_of(op))[simd];
  plan.scale = scaling_loops(instruction.dst.type, instruction.omod)[simd];
  if (instruction.clamp) plan.clamp = clamping_loops(instruction.dst.type)[simd];
  plan.rounding = rounding_field(instruction);
}

/// One dword of a pair, as an operand of its own. The high dword of an inline constant is 0.
isa::Operand dword_of(isa::Operand pair, bool high, const StepSettings& settings) {
  const Type type = pair.type == Type::pk_f32 ? Type::f32 : Type::b32;
  if (high && !pair.is_register()) {
    const auto bits = static_cast<uint32_t>(ScalarSource::of(pair, settings).constant >> 32);
    pair = {.kind = isa::OperandKind::literal, .literal = bits};
  }
  if (high && pair.is_register()) ++pair.index;
  pair.type = type;
  pair.dwords = 1;
  return pair;
}

}  // namespace

std::optional<std::array<isa::Instruction, 2>> halves_of(const isa::Instruction& packed,
                                                         const StepSettings& settings) {
  Op op{};
  switch (packed.op) {
    case Op::v_pk_add_f32: op = Op::v_add_f32; break;
    case Op::v_pk_mul_f32: op = Op::v_mul_f32; break;
    case Op::v_pk_fma_f32: op = Op::v_fma_f32; break;
    case Op::v_pk_mov_b32: op = Op::v_mov_b32; break;
    default: return std::nullopt;
  }
  std::array<isa::Instruction, 2> halves;
  for (const bool high : {false, true}) {
    isa::Instruction& half = halves[high];
    half = {.op = op,
            .encoding = isa::Encoding::vop3,
            .size = packed.size,
            .dst = dword_of(packed.dst, high, settings)};
    half.clamp = packed.clamp;
    const auto source = [&](unsigned number, uint8_t selects) {
      isa::Operand operand = dword_of(packed.src[number], (selects >> number & 1) != 0, settings);
      operand.neg = high ? (packed.neg_hi >> number & 1) != 0 : packed.src[number].neg;
      return operand;
    };
    if (op == Op::v_mov_b32) {
      half.src[0] = source(high ? 1 : 0, packed.op_sel);
      continue;
    }
    for (unsigned number = 0; number < half.src.size() && packed.src[number]; ++number)
      half.src[number] = source(number, high ? packed.op_sel_hi : packed.op_sel);
  }
  return halves;
}

VectorPlan plan_vector(const isa::Instruction& instruction, const StepSettings& settings) {
  const isa::Operation& operation = isa::operation(instruction.op);
  VectorPlan plan{settings};
  plan_loops(plan, instruction, settings.simd);
  if (operation.traits.interpolates) {
    plan_interpolation(plan, instruction, settings);
  } else {
    plan_ordinary_parameters(plan, instruction, settings);
  }
  if (instruction.encoding == isa::Encoding::dpp) plan.dpp = route_of(instruction.dpp);

  plan.destination = plan_destination(instruction, settings.target);
  plan.has_flags = static_cast<bool>(instruction.sdst);
  plan.flags = ScalarDestination::of(instruction.sdst, settings);
  plan.flags_to_exec = operation.writes.exec;
  return plan;
}

}  // namespace gcn::emu
