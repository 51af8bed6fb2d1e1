// Where each operand and modifier lies in each encoding, stated once for both directions.
//
// `Io` is the decoder's reader or the encoder's writer. Its calls move one thing between a field and the
// instruction, and skip what the variant lacks. Modifiers come first, as they decide the operands' widths.
#pragma once

#include "isa/codec/header.hpp"
#include "isa/codec/variant.hpp"

namespace gcn::isa {

// A scalar load's offset: a constant, a register, or on gfx9 both.
struct ScalarOffsetFields {
  Field offset;
  Field is_constant;
  Field has_register;
  Field extra_register;
};
inline constexpr ScalarOffsetFields kOldScalarOffset = {{0, 8}, {8}, {0, 0}, {0, 0}};
inline constexpr ScalarOffsetFields kGfx8ScalarOffset = {{32, 20}, {17}, {0, 0}, {0, 0}};
inline constexpr ScalarOffsetFields kGfx9ScalarOffset = {{32, 21}, {17}, {14}, {57, 7}};

inline constexpr unsigned kOffCode = 0x7f;  // As the scalar address of global_* and scratch_*.

template <class Io>
class Layout {
 public:
  Layout(Io& io, const Target& target, const Variant& variant)
      : io_(io),
        op_(*variant.operation),
        encoding_(variant.encoding),
        own_encoding_(op_.form(target).encoding),
        is_new_(has_new_layouts(target)),
        is_gfx9_(target.generation >= Generation::gfx9),
        is_gfx90a_(target.generation >= Generation::gfx90a),
        is_gfx942_(target.generation >= Generation::gfx942) {}

  void transfer() {
    switch (encoding_) {
      case Encoding::sop1:
      case Encoding::sop2:
      case Encoding::sopc: return scalar_alu();
      case Encoding::sopk:
      case Encoding::sopp: return scalar_immediate();
      case Encoding::smem: return is_new_ ? smem() : smrd();
      case Encoding::vop1:
      case Encoding::vop2:
      case Encoding::vopc: return short_vector();
      case Encoding::sdwa: return sdwa();
      case Encoding::dpp: return dpp();
      case Encoding::vintrp: return vintrp();
      case Encoding::vop3: return vop3();
      case Encoding::vop3p: return op_.matrix ? matrix() : vop3p();
      case Encoding::ds: return ds();
      case Encoding::mubuf:
      case Encoding::mtbuf: return buffer();
      case Encoding::mimg: return mimg();
      case Encoding::exp: return exp();
      default: return flat();
    }
  }

  // The first half of v_mfma_scale_*.
  void transfer_scales() {
    io_.modifier(op_sel, {11, 2});
    io_.modifier(op_sel_hi, {59, 2});
    io_.source(Slot::scale_a, {32, 9});
    io_.source(Slot::scale_b, {41, 9});
  }

 private:
  using enum Modifier;
  static constexpr Field kScalarDst = {16, 7};
  static constexpr Field kShortDst = {17, 8};
  static constexpr Field kShortSecondSource = {9, 8};
  static constexpr Field kExtendedSource = {32, 8};
  static constexpr Field kAddress = {32, 8};
  static constexpr Field kData = {40, 8};
  static constexpr Field kDescriptor = {48, 5};

  static constexpr Field at(unsigned low, uint8_t width = 1) { return {static_cast<uint8_t>(low), width}; }

  void scalar_alu() {
    io_.source(Slot::src0, {0, 8});
    io_.source(Slot::src1, {8, 8});
    io_.source(Slot::dst, kScalarDst);
    if (op_.immediate == Immediate::gpr_idx) io_.value(io_.instruction.immediate, {8, 8});
  }

  void scalar_immediate() {
    if (op_.immediate != Immediate::none) io_.value(io_.instruction.immediate, {0, 16});
    if (op_.traits.literal_src0) return io_.literal(Slot::src0);
    io_.source(op_.has(Slot::dst) ? Slot::dst : Slot::src0, kScalarDst);
  }

  void smrd() {
    io_.source(Slot::dst, {15, 7});
    io_.aligned_scalar(Slot::base, {9, 6}, 2);
    if (op_.has(Slot::soffset)) io_.dword_offset(kOldScalarOffset);
  }

  void smem() {
    constexpr Field kScalarData = {6, 7};
    io_.modifier(glc, {16});
    io_.source(Slot::dst, kScalarData);
    io_.source(Slot::data0, kScalarData);
    if (op_.immediate == Immediate::probe) io_.value(io_.instruction.immediate, kScalarData);
    io_.aligned_scalar(Slot::base, {0, 6}, 2);
    if (op_.has(Slot::soffset)) io_.byte_offset(is_gfx9_ ? kGfx9ScalarOffset : kGfx8ScalarOffset);
  }

  void vector_dst(Field field) {
    if (op_.traits.scalar_dst) return io_.source(Slot::dst, field);
    io_.vgpr(Slot::dst, field);
  }

  // What the short encodings have in common with SDWA and DPP.
  void short_dst_and_masks() {
    vector_dst(kShortDst);
    io_.vcc(Slot::sdst);
    if (op_.type(Slot::src2) == Type::mask) io_.vcc(Slot::src2);
  }

  void implied_agprs() {
    if (op_.traits.agpr_dst) io_.agpr(Slot::dst);
    if (op_.traits.agpr_src0) io_.agpr(Slot::src0);
  }

  void short_vector() {
    short_dst_and_masks();
    io_.source(Slot::src0, kShortSource);
    implied_agprs();
    if (op_.traits.scalar_dst || op_.traits.scalar_sources) return io_.source(Slot::src1, kShortSecondSource);
    io_.vgpr(op_.traits.literal_src1 ? Slot::src2 : Slot::src1, kShortSecondSource);
    if (op_.traits.literal_src1) io_.literal(Slot::src1);
    if (op_.traits.literal_src2) io_.literal(Slot::src2);
  }

  void sdwa() {
    io_.modifier(dst_sel, {40, 3});
    io_.modifier(dst_unused, {43, 2});
    if (op_.traits.whole_dst) io_.fixed(static_cast<unsigned>(Select::dword), {40, 3});
    io_.modifier(clamp, {45});
    io_.modifier(omod, {46, 2});
    io_.modifier(src0_sel, {48, 3});
    io_.modifier(src1_sel, {56, 3});
    short_dst_and_masks();
    if (is_gfx9_ && own_encoding_ == Encoding::vopc) io_.scalar_or_vcc(Slot::sdst, {40, 7}, {47});
    for (unsigned i = 0; i < 2 && op_.has(source_slot(i)); ++i) {
      const unsigned flags = 51 + 8 * i;
      io_.vgpr_or_scalar(source_slot(i), i == 0 ? kExtendedSource : kShortSecondSource,
                         at(flags + 4, is_gfx9_));
      io_.value(io_.instruction.src[i].sext, at(flags));
      io_.value(io_.instruction.src[i].neg, at(flags + 1));
      io_.value(io_.instruction.src[i].abs, at(flags + 2));
    }
  }

  void dpp() {
    io_.modifier(dpp_control, {40, 9});
    io_.modifier(bound_ctrl, {51});
    io_.modifier(bank_mask, {56, 4});
    io_.modifier(row_mask, {60, 4});
    short_dst_and_masks();
    for (unsigned i = 0; i < 2 && op_.has(source_slot(i)); ++i) {
      io_.vgpr(source_slot(i), i == 0 ? kExtendedSource : kShortSecondSource);
      negation(i, at(52 + 2 * i));
      io_.value(io_.instruction.src[i].abs, at(53 + 2 * i));
    }
  }

  // LLVM spells this bit `sext` on the integer source of a floating-point operation.
  void negation(unsigned index, Field field) {
    auto& source = io_.instruction.src[index];
    const bool as_sext = !is_float(op_.type(source_slot(index))) && is_float(op_.type(Slot::src0));
    io_.value(as_sext ? source.sext : source.neg, field);
  }

  void vintrp() {
    io_.value(io_.instruction.interpolation.channel, {8, 2});
    io_.value(io_.instruction.interpolation.attribute, {10, 6});
    io_.vgpr(Slot::dst, {18, 8});
    if (op_.traits.literal_src0) return io_.embedded_literal(Slot::src0, {0, 8});
    io_.vgpr(Slot::src0, {0, 8});
  }

  void long_source(unsigned index, unsigned position) {
    const Slot slot = source_slot(index);
    if (!op_.has(slot)) return;
    if (op_.traits.literal_src0) return io_.embedded_literal(slot, at(32 + 9 * position, 9));
    io_.source(slot, at(32 + 9 * position, 9));
    if ((encoding_ == Encoding::vop3p && !op_.traits.mix) || op_.traits.truth_table) return;
    negation(index, at(61 + position));
    if (!op_.has(Slot::dst) || !op_.has(Slot::sdst))
      io_.value(io_.instruction.src[index].abs, at(8 + position));
  }

  void vop3() {
    if (is_new_ || !op_.has(Slot::sdst)) io_.modifier(clamp, is_new_ ? Field{15} : Field{11});
    io_.modifier(op_sel, {11, 4});
    io_.modifier(omod, {59, 2});
    io_.modifier(fi, {11});
    io_.modifier(bound_ctrl, {12});
    if (op_.traits.truth_table) io_.split_value(io_.instruction.truth_table, {{61, 3}, {8, 3}, {59, 2}});
    vector_dst({0, 8});
    io_.source(Slot::sdst, op_.has(Slot::dst) ? Field{8, 7} : Field{0, 8});
    if (op_.traits.interpolates) {
      io_.value(io_.instruction.interpolation.attribute, {32, 6});
      io_.value(io_.instruction.interpolation.channel, {38, 2});
      io_.modifier(high, {40});
    }
    long_source(0, op_.traits.interpolates ? 1 : 0);
    long_source(1, 1);
    long_source(2, 2);
  }

  void vop3p() {
    io_.modifier(neg_hi, {8, 3});
    io_.modifier(op_sel, {11, 3});
    io_.split_value(io_.instruction.op_sel_hi, {{59, 2}, {14}});
    io_.modifier(clamp, {15});
    io_.modifier(neg_lo, {61, 3});
    io_.vgpr(Slot::dst, {0, 8});
    for (unsigned i = 0; i < 3; ++i) long_source(i, i);
    implied_agprs();
  }

  void matrix() {
    io_.modifier(cbsz, {8, 3});
    io_.modifier(abid, {11, 4});
    io_.modifier(blgp, {61, 3});
    io_.modifier(neg, {61, 3});
    if (op_.has(Slot::scale_a)) io_.fixed(1, kIsScaled);
    io_.vgpr(Slot::dst, {0, 8});
    for (unsigned i = 0; i < 3; ++i) io_.source(source_slot(i), at(32 + 9 * i, 9));
    io_.agpr_if(Slot::src0, {59});
    io_.agpr_if(Slot::src1, {60});
    for (Slot slot : {Slot::dst, Slot::src2}) {
      if (slot == Slot::src2 && op_.matrix.sparse) continue;
      is_gfx90a_ ? io_.agpr_if(slot, {15}) : io_.agpr(slot);
    }
  }

  // One bit puts all the data of a memory instruction into AGPRs.
  void data_in_agprs(Field field) {
    if (!is_gfx90a_) return;
    for (Slot slot : {Slot::dst, Slot::data0, Slot::data1}) io_.agpr_if(slot, field);
  }

  // Each bit has two names, of which a variant has at most one.
  void cache_policy(Field first, Field second, Field third) {
    io_.modifier(glc, first);
    io_.modifier(sc0, first);
    io_.modifier(slc, second);
    io_.modifier(nt, second);
    io_.modifier(scc, third);
    io_.modifier(sc1, third);
  }

  void ds() {
    io_.modifier(offset, {0, 16});
    io_.modifier(offset0, {0, 8});
    io_.modifier(offset1, {8, 8});
    io_.modifier(gds, is_new_ ? Field{16} : Field{17});
    io_.vgpr(Slot::address, kAddress);
    io_.vgpr(Slot::data0, op_.traits.gds_only ? kAddress : kData);
    io_.vgpr(Slot::data1, {48, 8});
    io_.vgpr(Slot::dst, {56, 8});
    data_in_agprs({25});
  }

  // Buffers and images.
  void descriptor_operands() {
    io_.vgpr(Slot::address, kAddress);
    io_.vgpr(Slot::data0, kData);
    io_.vgpr(Slot::dst, kData);
    io_.aligned_scalar(Slot::base, kDescriptor, 4);
  }

  void buffer() {
    io_.modifier(offset, {0, 12});
    io_.modifier(offen, {12});
    io_.modifier(idxen, {13});
    io_.modifier(addr64, {15});
    io_.modifier(lds, {16});
    io_.modifier(format, {19, 7});
    const bool is_typed = encoding_ == Encoding::mtbuf;
    cache_policy({14}, is_new_ && !is_typed ? Field{17} : Field{54}, is_typed ? Field{53} : Field{15});
    io_.modifier(tfe, {55});
    descriptor_operands();
    io_.source(Slot::soffset, {56, 8});
    data_in_agprs({55});
  }

  void mimg() {
    io_.modifier(dmask, {8, 4});
    io_.modifier(unorm, {12});
    io_.modifier(da, {14});
    io_.modifier(r128, {15});
    io_.modifier(a16, {15});
    io_.modifier(tfe, {16});
    io_.modifier(lwe, {17});
    cache_policy({13}, {25}, {7});
    io_.modifier(d16, {63});
    descriptor_operands();
    io_.aligned_scalar(Slot::sampler, {53, 5}, 4);
    data_in_agprs({16});
  }

  void flat() {
    if (encoding_ == Encoding::flat) {
      io_.modifier(offset, {0, 12});
    } else {
      io_.signed_offset({0, 13});
    }
    io_.modifier(lds, {13});
    cache_policy({16}, {17}, {25});
    io_.scalar_or_off(Slot::base, {48, 7});
    if (is_gfx942_ && encoding_ == Encoding::scratch) {
      io_.vgpr_if_enabled(Slot::address, kAddress, {13});
    } else {
      io_.vgpr(Slot::address, kAddress);
    }
    io_.vgpr(Slot::data0, kData);
    io_.vgpr(Slot::dst, {56, 8});
    data_in_agprs({55});
  }

  void exp() {
    io_.value(io_.instruction.exp.target, {4, 6});
    io_.modifier(compr, {10});
    io_.modifier(done, {11});
    io_.modifier(vm, {12});
    for (unsigned i = 0; i < 4; ++i) {
      const unsigned position = io_.instruction.exp.compressed ? i / 2 : i;  // Two halves of one register.
      io_.vgpr_if_enabled(data_slot(i), at(32 + 8 * position, 8), at(i));
    }
  }

  Io& io_;
  const Operation& op_;
  const Encoding encoding_;
  const Encoding own_encoding_;
  const bool is_new_;
  const bool is_gfx9_;
  const bool is_gfx90a_;
  const bool is_gfx942_;
};

}  // namespace gcn::isa
