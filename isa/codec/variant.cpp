#include "isa/codec/variant.hpp"

namespace gcn::isa {
namespace {

constexpr Accepts kVgprOnly = {.vgpr = true};
constexpr Accepts kAgprOnly = {.agpr = true};
constexpr Accepts kAnyVector = {.vgpr = true, .agpr = true};
constexpr Accepts kVccOnly = {.vcc = true};
constexpr Accepts kScalarRegister = {.scalar = true, .m0 = true, .exec = true};
constexpr Accepts kScalarValue = {
    .scalar = true, .m0 = true, .exec = true, .special = true, .inline_constant = true};

unsigned vop3_opcode(const Target& target, const Form& form) {
  switch (form.encoding) {
    case Encoding::vop2: return form.opcode + 0x100;
    case Encoding::vop1: return form.opcode + (target.generation >= Generation::gfx8 ? 0x140 : 0x180);
    case Encoding::vintrp: return form.opcode + 0x270;
    default: return form.opcode;
  }
}

class VariantBuilder {
 public:
  VariantBuilder(const Target& target, const Operation& operation, Encoding encoding)
      : target_(target), op_(operation), traits_(operation.traits), encoding_(encoding) {}

  Variant build() {
    const Form& form = op_.form(target_);
    variant_.operation = &op_;
    variant_.encoding = encoding_;
    variant_.opcode = encoding_ == Encoding::vop3 ? vop3_opcode(target_, form) : form.opcode;
    variant_.suffix = suffix();
    switch (op_.unit) {
      case Unit::scalar_alu:
      case Unit::control: add_scalar_alu(); break;
      case Unit::vector_alu: op_.matrix ? add_matrix() : add_vector_alu(); break;
      case Unit::scalar_memory: add_scalar_memory(); break;
      case Unit::lds: add_data_share(); break;
      case Unit::vector_memory: add_vector_memory(); break;
      case Unit::exports: add_export(); break;
    }
    return variant_;
  }

 private:
  bool since(Generation generation) const { return target_.generation >= generation; }
  bool is(Action action) const { return op_.memory.action == action; }

  void add(Parameter::Kind kind, Slot slot = Slot::dst, Accepts accepts = {}) {
    variant_.parameter_storage.at(variant_.parameter_count++) = {kind, slot, accepts};
  }
  void add(Slot slot, Accepts accepts) {
    if (op_.has(slot)) add(Parameter::Kind::operand, slot, accepts);
  }
  void allow(Modifier modifier, bool condition = true) { variant_.modifiers.add(modifier, condition); }
  // Where a load's result and the data of a store or an atomic share one field.
  Slot data_or_dst() const { return op_.has(Slot::data0) ? Slot::data0 : Slot::dst; }

  std::string_view suffix() const {
    const Encoding own = op_.form(target_).encoding;
    if (encoding_ == Encoding::dpp) return op_.has(Slot::dst) ? "_dpp" : "";
    if (encoding_ == Encoding::sdwa) return own == Encoding::vopc && !since(Generation::gfx9) ? "" : "_sdwa";
    if (encoding_ != own) return "_e64";
    return is_short_vector(own) && op_.has(Slot::src0) && has_encoding(target_, op_, Encoding::vop3) ? "_e32"
                                                                                                     : "";
  }

  Accepts scalar_source(Slot slot) const {
    if (slot == Slot::src0 && traits_.literal_src0) return {.literal = true};
    Accepts accepts = kScalarValue;
    accepts.literal = !traits_.no_literal;
    if (slot == Slot::src0 && traits_.register_src0) {
      accepts = kScalarRegister;
      accepts.special = encoding_ != Encoding::sopk;
    }
    return accepts;
  }

  void add_scalar_alu() {
    const bool immediate_first = op_.immediate == Immediate::hwreg && !op_.has(Slot::dst);
    const unsigned written_sources = source_count(op_) - immediate_is_source(op_);
    if (immediate_first) add(Parameter::Kind::immediate);
    add(Slot::dst, kScalarRegister);
    for (unsigned i = 0; i < written_sources; ++i) add(source_slot(i), scalar_source(source_slot(i)));
    if (op_.immediate != Immediate::none && !immediate_first) add(Parameter::Kind::immediate);
  }

  Accepts vector_source_kinds(Slot slot) const {
    const bool first = slot == Slot::src0;
    if (op_.type(slot) == Type::mask) {
      return encoding_ == Encoding::vop3 ? Accepts{.scalar = true, .exec = true, .special = true} : kVccOnly;
    }
    if (slot == Slot::src1 ? traits_.literal_src1 : slot == Slot::src2 && traits_.literal_src2) {
      return {.literal = true};
    }
    const bool is_short = is_short_vector(encoding_);
    const bool lane_select = !first && (traits_.scalar_dst || traits_.scalar_sources);
    if (lane_select) return kScalarValue;
    if (traits_.agpr_src0) return kAgprOnly;
    if (traits_.agpr_dst && !since(Generation::gfx90a)) return {.vgpr = true, .inline_constant = true};
    if (first && traits_.vgpr_src0) return {.vgpr = true, .lds_direct = traits_.scalar_dst};
    if (traits_.interpolates || encoding_ == Encoding::dpp || (is_short && !first) ||
        (encoding_ == Encoding::sdwa && !since(Generation::gfx9)) || dwords_of(op_.type(slot)) > 2) {
      return kVgprOnly;
    }
    Accepts accepts = kScalarValue;
    accepts.vgpr = !traits_.scalar_sources;
    accepts.literal = is_short;
    // Before gfx8 there are no 16-bit constants. llvm-mc minds that only in VOP3.
    accepts.inline_constant = is_short || since(Generation::gfx8) || op_.type(slot) != Type::f16;
    accepts.lds_direct = first && (accepts.vgpr || is_short) && !traits_.reversed && !traits_.agpr_dst &&
                         encoding_ != Encoding::sdwa && dwords_of(op_.type(slot)) == 1;
    return accepts;
  }

  Accepts vector_source(Slot slot) const {
    Accepts accepts = vector_source_kinds(slot);
    const bool has_fields = !is_short_vector(encoding_) && (encoding_ != Encoding::vop3p || traits_.mix);
    if (!has_fields || traits_.no_source_modifiers || op_.type(slot) == Type::mask) return accepts;
    if (is_float(op_.type(slot)) || traits_.source_modifiers) {
      accepts.neg = true;
      accepts.abs = !op_.has(Slot::dst) || !op_.has(Slot::sdst);  // The carry's field takes its place.
    } else {
      accepts.sext = encoding_ == Encoding::sdwa && !traits_.whole_dst;
    }
    return accepts;
  }

  void add_vector_alu() {
    const bool names_mask = encoding_ == Encoding::vop3 ||
                            (encoding_ == Encoding::sdwa && !op_.has(Slot::dst) && since(Generation::gfx9));
    add(Slot::dst, traits_.scalar_dst ? kScalarRegister : traits_.agpr_dst ? kAgprOnly : kVgprOnly);
    add(Slot::sdst, names_mask ? kScalarRegister : kVccOnly);
    if (traits_.literal_src0) {
      add(Parameter::Kind::interpolant, Slot::src0);
    } else {
      add(Slot::src0, vector_source(Slot::src0));
    }
    if (traits_.interpolates) add(Parameter::Kind::attribute);
    add(Slot::src1, vector_source(Slot::src1));
    add(Slot::src2, vector_source(Slot::src2));
    if (encoding_ == Encoding::vop3) allow_vop3_modifiers();
    if (encoding_ == Encoding::vop3p) allow_packed_modifiers();
    if (encoding_ == Encoding::sdwa) allow_sdwa_modifiers();
    if (encoding_ == Encoding::dpp) {
      variant_.modifiers = {Modifier::dpp_control, Modifier::row_mask, Modifier::bank_mask,
                            Modifier::bound_ctrl};
    }
  }

  void add_matrix() {
    const Matrix& matrix = op_.matrix;
    const bool is_unified = since(Generation::gfx90a);
    add(Slot::dst, is_unified ? kAnyVector : kAgprOnly);
    add(Slot::src0, kAnyVector);
    add(Slot::src1, kAnyVector);
    constexpr Accepts kAddend = {.vgpr = true, .agpr = true, .special = true, .inline_constant = true};
    add(Slot::src2, matrix.sparse ? kVgprOnly : is_unified ? kAddend : kAgprOnly);
    add(Slot::scale_a, kVgprOnly);
    add(Slot::scale_b, kVgprOnly);
    allow(Modifier::op_sel, op_.has(Slot::scale_a));
    allow(Modifier::op_sel_hi, op_.has(Slot::scale_a));
    allow(Modifier::cbsz);
    allow(Modifier::abid, matrix.a != Element::chosen);
    allow(matrix.a == Element::f64 && since(Generation::gfx942) ? Modifier::neg : Modifier::blgp,
          !matrix.sparse);
  }

  void allow_vop3_modifiers() {
    const bool float_result = is_float(op_.type(Slot::dst));
    const bool float_source =
        is_float(op_.type(Slot::src0)) && op_.compare.condition != Condition::float_class;
    allow(Modifier::clamp,
          !traits_.no_clamp && (float_result || (since(Generation::gfx8) &&
                                                 (float_source || traits_.clamp || traits_.op_sel))));
    allow(Modifier::omod, (float_result && !traits_.no_omod) || traits_.omod);
    allow(Modifier::op_sel, traits_.op_sel);
    allow(Modifier::high, traits_.high);
    allow(Modifier::bitop3, traits_.truth_table);
    allow(Modifier::bound_ctrl, traits_.swaps);
    allow(Modifier::fi, traits_.swaps);
  }

  void allow_packed_modifiers() {
    if (traits_.agpr_dst || traits_.agpr_src0) return;
    const bool selects = !traits_.dot || (is_packed(op_.type(Slot::src0)) && !since(Generation::gfx942));
    allow(Modifier::op_sel, selects);
    allow(Modifier::op_sel_hi, selects);
    allow(Modifier::clamp, !traits_.no_clamp);
    allow(Modifier::neg_lo, !traits_.mix && !traits_.no_source_modifiers);
    allow(Modifier::neg_hi, !traits_.mix && !traits_.no_source_modifiers);
  }

  void allow_sdwa_modifiers() {
    allow(Modifier::clamp, op_.has(Slot::dst) || (op_.has(Slot::sdst) && !since(Generation::gfx9)));
    allow(Modifier::omod, since(Generation::gfx9) && is_float(op_.type(Slot::dst)));
    allow(Modifier::dst_sel, op_.has(Slot::dst) && !traits_.whole_dst);
    allow(Modifier::dst_unused, op_.has(Slot::dst) && !traits_.whole_dst);
    allow(Modifier::src0_sel, op_.has(Slot::src0));
    allow(Modifier::src1_sel, op_.has(Slot::src1));
  }

  void add_scalar_memory() {
    if (op_.immediate == Immediate::probe) add(Parameter::Kind::immediate);
    add(data_or_dst(), {.scalar = true});
    add(Slot::base, kScalarRegister);
    if (!op_.has(Slot::soffset)) return;
    Accepts offset = kScalarRegister;
    offset.special = !since(Generation::gfx8);  // The field has lost a bit since.
    add(Parameter::Kind::scalar_offset, Slot::soffset, offset);
    allow(Modifier::offset, since(Generation::gfx9));
    allow(Modifier::glc, since(Generation::gfx8) && !is(Action::cache));
  }

  // What a memory instruction loads into or stores from.
  Accepts data() const { return since(Generation::gfx90a) ? kAnyVector : kVgprOnly; }

  void add_data_share() {
    add(Slot::dst, data());
    add(Slot::address, kVgprOnly);
    add(Slot::data0, data());
    add(Slot::data1, data());
    allow(Modifier::offset, !op_.memory.two_address && op_.op != Op::ds_nop);
    allow(Modifier::offset0, op_.memory.two_address);
    allow(Modifier::offset1, op_.memory.two_address);
    allow(Modifier::gds, since(Generation::gfx90a) ? traits_.gds_only : !traits_.no_gds);
  }

  // Loads of at most a dword can go straight to LDS, and on gfx950 those of three and four.
  bool can_load_to_lds() const {
    const bool fits =
        op_.type(Slot::dst) == Type::b32 || (since(Generation::gfx950) && op_.memory.bytes >= 12);
    return is(Action::load) && fits && op_.memory.half == Half::none;
  }

  void add_vector_memory() {
    if (target_.has_cache_scopes) variant_.modifiers = {Modifier::sc0, Modifier::sc1};
    if (is(Action::cache)) return;
    const bool is_float_atomic = op_.memory.atomic >= Atomic::fadd;
    allow(Modifier::glc,
          !target_.has_cache_scopes && !(is_float_atomic && target_.generation == Generation::gfx908));
    allow(target_.has_cache_scopes ? Modifier::nt : Modifier::slc);
    allow(Modifier::scc, target_.generation == Generation::gfx90a && !is_float_atomic);
    if (encoding_ == Encoding::mimg) return add_image();
    if (is_flat(encoding_)) return add_flat();
    add_buffer();
  }

  void add_buffer() {
    const bool typed = encoding_ == Encoding::mtbuf;
    add(data_or_dst(), data());
    add(Slot::address, {.vgpr = true, .off = true});
    add(Slot::base, kScalarRegister);
    add(Slot::soffset, kScalarValue);
    allow(Modifier::format, typed);
    allow(Modifier::idxen, op_.has(Slot::address));
    allow(Modifier::offen, op_.has(Slot::address));
    allow(Modifier::addr64, !since(Generation::gfx8));
    allow(Modifier::offset);
    allow(Modifier::lds, !typed && (can_load_to_lds() || op_.op == Op::buffer_store_lds_dword));
    allow(Modifier::tfe, !typed && is(Action::load) && !since(Generation::gfx90a));
  }

  void add_flat() {
    const bool scratch = encoding_ == Encoding::scratch;
    add(Slot::dst, data());
    add(Slot::address, {.vgpr = true, .off = scratch});
    add(Slot::data0, data());
    add(Slot::base, {.scalar = true, .m0 = true, .exec = scratch, .off = true});
    allow(Modifier::offset, since(Generation::gfx9));
    allow(Modifier::lds, encoding_ != Encoding::flat && can_load_to_lds() && !since(Generation::gfx942));
  }

  void add_image() {
    add(data_or_dst(), data());
    add(Slot::address, kVgprOnly);
    add(Slot::base, kScalarRegister);
    add(Slot::sampler, kScalarRegister);
    for (Modifier modifier : {Modifier::dmask, Modifier::unorm, Modifier::lwe, Modifier::da}) allow(modifier);
    allow(Modifier::tfe, !since(Generation::gfx90a));
    allow(since(Generation::gfx9) ? Modifier::a16 : Modifier::r128);
    allow(Modifier::d16,
          since(Generation::gfx8) && !op_.image.packed && !is(Action::atomic) && !is(Action::special));
  }

  void add_export() {
    add(Parameter::Kind::export_target);
    for (unsigned i = 0; i < 4; ++i) add(data_slot(i), {.vgpr = true, .off = true});
    variant_.modifiers = {Modifier::done, Modifier::compr, Modifier::vm};
  }

  const Target& target_;
  const Operation& op_;
  const Traits traits_;
  const Encoding encoding_;
  Variant variant_;
};

}  // namespace

bool has_encoding(const Target& target, const Operation& operation, Encoding encoding) {
  if (!operation.exists_on(target)) return false;
  const Encoding own = operation.form(target).encoding;
  if (encoding == own) return true;
  if (!is_short_vector(own) || operation.traits.e32_only) return false;
  const bool since_gfx8 = target.generation >= Generation::gfx8;
  if (encoding == Encoding::vop3) return own != Encoding::vintrp || since_gfx8;
  if (!since_gfx8 || own == Encoding::vintrp || operation.traits.no_extensions || operation.reads.m0)
    return false;
  if (encoding == Encoding::sdwa) {
    if (has_wide_operand(operation)) return operation.traits.whole_dst;
    return !operation.reads.dst || target.generation == Generation::gfx8 || operation.op == Op::v_pk_fmac_f16;
  }
  return encoding == Encoding::dpp && own != Encoding::vopc &&
         (!has_wide_operand(operation) || target.generation >= Generation::gfx90a);
}

Variant make_variant(const Target& target, const Operation& operation, Encoding encoding) {
  return VariantBuilder(target, operation, encoding).build();
}

Instruction blank_instruction(const Variant& variant) {
  Instruction instruction;
  instruction.op = variant.operation->op;
  instruction.encoding = variant.encoding;
  if (variant.encoding == Encoding::mtbuf) instruction.data_format = 1;
  if (has_high_sources(*variant.operation)) instruction.op_sel_hi = 7;
  instruction.lds = variant.operation->traits.to_lds;
  return instruction;
}

}  // namespace gcn::isa
