// What follows an instruction's operands: `offset:16`, `glc`, `clamp`, `row_shl:1`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "isa/codec/instruction.hpp"

namespace gcn::isa {

// In the order in which they are written.
// clang-format off
enum class Modifier : uint8_t {
  format, idxen, offen, addr64, offset, offset0, offset1, gds,
  dmask, unorm, glc, sc0, slc, nt, scc, sc1, lds, r128, a16, tfe, lwe, da, d16,
  high, bitop3, op_sel, op_sel_hi, neg_lo, neg_hi, clamp, omod,
  cbsz, abid, blgp, neg,
  dst_sel, dst_unused, src0_sel, src1_sel,
  dpp_control, row_mask, bank_mask, bound_ctrl, fi,
  done, compr, vm,
};
// clang-format on
inline constexpr size_t kModifierCount = static_cast<size_t>(Modifier::vm) + 1;

class ModifierSet {
 public:
  constexpr ModifierSet(std::initializer_list<Modifier> members = {}) {
    for (Modifier member : members) add(member);
  }
  static constexpr ModifierSet all() {
    ModifierSet set;
    set.bits_ = (uint64_t{1} << kModifierCount) - 1;
    return set;
  }
  constexpr void add(Modifier member, bool condition = true) { bits_ |= uint64_t{condition} << int(member); }
  constexpr bool has(Modifier member) const { return bits_ >> int(member) & 1; }
  constexpr bool empty() const { return bits_ == 0; }
  // Removes the first in written order.
  constexpr Modifier take_first() {
    const auto first = static_cast<Modifier>(__builtin_ctzll(bits_));
    bits_ &= bits_ - 1;
    return first;
  }

 private:
  uint64_t bits_ = 0;
};

std::string_view name_of(Modifier modifier);

// Those that are written as a bare word.
inline constexpr ModifierSet kFlags = {
    Modifier::idxen, Modifier::offen, Modifier::addr64, Modifier::gds,   Modifier::unorm, Modifier::glc,
    Modifier::slc,   Modifier::lds,   Modifier::r128,   Modifier::a16,   Modifier::tfe,   Modifier::lwe,
    Modifier::da,    Modifier::d16,   Modifier::high,   Modifier::clamp, Modifier::done,  Modifier::compr,
    Modifier::vm,    Modifier::sc0,   Modifier::nt,     Modifier::scc,   Modifier::sc1};
// These may come in any order among themselves.
inline constexpr ModifierSet kCachePolicy = {Modifier::glc, Modifier::sc0, Modifier::slc,
                                             Modifier::nt,  Modifier::scc, Modifier::sc1};

// Calls `visit` with the member that holds the modifier. `format` and `neg_lo` have none of their own.
template <class AnyInstruction, class Visitor>
[[gnu::always_inline]] constexpr auto visit_member(AnyInstruction& in, Modifier modifier, Visitor visit) {
  switch (modifier) {
    case Modifier::idxen: return visit(in.idxen);
    case Modifier::offen: return visit(in.offen);
    case Modifier::addr64: return visit(in.addr64);
    case Modifier::offset: return visit(in.offset);
    case Modifier::offset0: return visit(in.offset0);
    case Modifier::offset1: return visit(in.offset1);
    case Modifier::gds: return visit(in.gds);
    case Modifier::dmask: return visit(in.dmask);
    case Modifier::unorm: return visit(in.unorm);
    case Modifier::sc0:
    case Modifier::glc: return visit(in.glc);
    case Modifier::nt:
    case Modifier::slc: return visit(in.slc);
    case Modifier::scc:
    case Modifier::sc1: return visit(in.sc1);
    case Modifier::bitop3: return visit(in.truth_table);
    case Modifier::cbsz: return visit(in.cbsz);
    case Modifier::abid: return visit(in.abid);
    case Modifier::neg:
    case Modifier::blgp: return visit(in.blgp);
    case Modifier::fi: return visit(in.fetch_inactive);
    case Modifier::lds: return visit(in.lds);
    case Modifier::r128: return visit(in.r128);
    case Modifier::a16: return visit(in.a16);
    case Modifier::tfe: return visit(in.tfe);
    case Modifier::lwe: return visit(in.lwe);
    case Modifier::da: return visit(in.da);
    case Modifier::d16: return visit(in.d16);
    case Modifier::high: return visit(in.interpolation.high);
    case Modifier::op_sel: return visit(in.op_sel);
    case Modifier::op_sel_hi: return visit(in.op_sel_hi);
    case Modifier::neg_hi: return visit(in.neg_hi);
    case Modifier::clamp: return visit(in.clamp);
    case Modifier::omod: return visit(in.omod);
    case Modifier::dst_sel: return visit(in.sdwa.dst_sel);
    case Modifier::dst_unused: return visit(in.sdwa.dst_unused);
    case Modifier::src0_sel: return visit(in.sdwa.src_sel[0]);
    case Modifier::src1_sel: return visit(in.sdwa.src_sel[1]);
    case Modifier::dpp_control: return visit(in.dpp.control);
    case Modifier::row_mask: return visit(in.dpp.row_mask);
    case Modifier::bank_mask: return visit(in.dpp.bank_mask);
    case Modifier::bound_ctrl: return visit(in.dpp.bound_ctrl);
    case Modifier::done: return visit(in.exp.done);
    case Modifier::compr: return visit(in.exp.compressed);
    default: return visit(in.exp.valid_mask);
  }
}

// These are inlined so that a constant `modifier` costs one load or store.
[[gnu::always_inline]] constexpr int64_t value_of(const Instruction& in, Modifier modifier) {
  if (modifier == Modifier::format) return in.data_format | in.number_format << 4;
  if (modifier == Modifier::neg_lo) return in.src[0].neg | in.src[1].neg << 1 | in.src[2].neg << 2;
  return visit_member(in, modifier, [](auto member) { return static_cast<int64_t>(member); });
}

[[gnu::always_inline]] constexpr void set_value(Instruction& in, Modifier modifier, int64_t value) {
  if (modifier == Modifier::format) {
    in.data_format = value & 15;
    in.number_format = value >> 4;
  } else if (modifier == Modifier::neg_lo) {
    for (size_t i = 0; i < in.src.size(); ++i) in.src[i].neg = value >> i & 1;
  } else {
    visit_member(in, modifier,
                 [value]<class Member>(Member& member) { member = static_cast<Member>(value); });
  }
}

}  // namespace gcn::isa
