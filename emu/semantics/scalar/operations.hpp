// The scalar ALU's generic operations, listed for a binder.
//
// The parameters are the sources, then the old destination and SCC where the table says that they are read.
// A bool result, or the flag of a Flagged one, goes to SCC.
#pragma once

#include <cstdint>

#include "emu/semantics/lane/compare.hpp"
#include "emu/semantics/lane/integer.hpp"
#include "isa/codec/operation.hpp"

namespace gcn::emu::lane {

/// Most logic sets SCC when its result is not zero.
template <class Function>
constexpr auto flagging_nonzero(Function) {
  return [](auto& m, auto... sources) {
    const auto result = Function{}(m, sources...);
    return flagged(result, result != Plain<decltype(result)>{0});
  };
}

inline constexpr auto kAndNot = [](auto&, auto a, auto b) { return a & ~b; };
inline constexpr auto kOrNot = [](auto&, auto a, auto b) { return a | ~b; };
inline constexpr auto kNand = [](auto&, auto a, auto b) { return ~(a & b); };
inline constexpr auto kNor = [](auto&, auto a, auto b) { return ~(a | b); };

/// s_bfe: the offset is in the low bits of `control`, and the width in bits 22:16.
template <bool Signed>
inline constexpr auto kScalarBitField = [](auto& m, auto value, auto control) {
  using T = Plain<decltype(value)>;
  using Shifted = std::conditional_t<Signed, std::make_signed_t<T>, T>;
  const auto width = m.shift_right(control, 16U) & 0x7fU;
  const auto shifted = as<T>(m, m.shift_right(as<Shifted>(m, value), control));
  auto field = shifted & low_bits<T>(m, width);
  if constexpr (Signed) field = sign_extend_field(m, field, width);
  return m.select(width >= uint32_t{8 * sizeof(T)}, shifted, field);
};

template <uint32_t Count>
inline constexpr auto kShiftAndAdd = [](auto& m, auto a, auto b) {
  const auto sum = m.shift_left(convert<uint64_t>(m, a), Count) + convert<uint64_t>(m, b);
  return flagged(low_dword(m, sum), high_dword(m, sum) != 0U);
};

/// Bit 0 of each group of four says whether any of the four is set.
auto any_in_quads(auto& m, auto a) {
  const auto pairs = a | m.shift_right(a, 1U);
  return (pairs | m.shift_right(pairs, 2U)) & static_cast<Plain<decltype(a)>>(0x1111111111111111);
}

template <class Binder>
void bind_scalar_arithmetic(Binder& binder) {
  using enum isa::Op;
  using Binary = uint32_t(uint32_t, uint32_t);
  using WithFlag = Flagged<uint32_t>(uint32_t, uint32_t);
  using SignedWithFlag = Flagged<int32_t>(int32_t, int32_t);
  using WithCarry = Flagged<uint32_t>(uint32_t, uint32_t, bool);

  const auto add_signed = [](auto& m, auto a, auto b) {
    return flagged(a + b, is_negative(m, ~(a ^ b) & (a ^ (a + b))));
  };
  const auto minimum = [](auto& m, auto a, auto b) { return flagged(m.min(a, b), a < b); };
  const auto maximum = [](auto& m, auto a, auto b) { return flagged(m.max(a, b), a > b); };

  binder.template bind<WithFlag>(s_add_u32, kAddCarryOut);
  binder.template bind<WithFlag>(s_sub_u32, kSubtractBorrowOut);
  binder.template bind<WithCarry>(s_addc_u32, kAddWithCarry);
  binder.template bind<WithCarry>(s_subb_u32, kSubtractWithBorrow);
  binder.template bind<WithFlag>(s_add_i32, add_signed);
  binder.template bind<WithFlag>(s_addk_i32, add_signed);
  binder.template bind<WithFlag>(s_sub_i32, [](auto& m, auto a, auto b) {
    return flagged(a - b, is_negative(m, (a ^ b) & (a ^ (a - b))));
  });
  binder.template bind<WithFlag>(s_lshl1_add_u32, kShiftAndAdd<1>);
  binder.template bind<WithFlag>(s_lshl2_add_u32, kShiftAndAdd<2>);
  binder.template bind<WithFlag>(s_lshl3_add_u32, kShiftAndAdd<3>);
  binder.template bind<WithFlag>(s_lshl4_add_u32, kShiftAndAdd<4>);
  binder.template bind<Binary>(s_mul_i32, kMultiply);
  binder.template bind<Binary>(s_mulk_i32, kMultiply);
  binder.template bind<Binary>(s_mul_hi_u32, kMultiplyHigh);
  binder.template bind<int32_t(int32_t, int32_t)>(s_mul_hi_i32, kMultiplyHigh);
  binder.template bind<WithFlag>(s_min_u32, minimum);
  binder.template bind<WithFlag>(s_max_u32, maximum);
  binder.template bind<SignedWithFlag>(s_min_i32, minimum);
  binder.template bind<SignedWithFlag>(s_max_i32, maximum);
  binder.template bind<Flagged<uint32_t>(uint32_t)>(
      s_abs_i32, flagging_nonzero([](auto& m, auto a) { return absolute(m, a); }));
  binder.template bind<WithFlag>(
      s_absdiff_i32, flagging_nonzero([](auto& m, auto a, auto b) { return absolute(m, a - b); }));
}

template <class Binder>
void bind_scalar_packing(Binder& binder) {
  using enum isa::Op;
  using Binary = uint32_t(uint32_t, uint32_t);

  binder.template bind<int32_t(uint32_t)>(s_sext_i32_i8,
                                          [](auto& m, auto a) { return sign_extend<8>(m, a); });
  binder.template bind<int32_t(uint32_t)>(s_sext_i32_i16,
                                          [](auto& m, auto a) { return sign_extend<16>(m, a); });
  binder.template bind<Binary>(s_pack_ll_b32_b16,
                               [](auto& m, auto a, auto b) { return (a & 0xffffU) | m.shift_left(b, 16U); });
  binder.template bind<Binary>(s_pack_lh_b32_b16,
                               [](auto&, auto a, auto b) { return (a & 0xffffU) | (b & 0xffff0000U); });
  binder.template bind<Binary>(
      s_pack_hh_b32_b16, [](auto& m, auto a, auto b) { return m.shift_right(a, 16U) | (b & 0xffff0000U); });
}

template <class T, class Binder>
void bind_scalar_logic(Binder& binder) {
  using enum isa::Op;
  using Signed = std::make_signed_t<T>;
  using Logic = Flagged<T>(T, T);
  using Shift = Flagged<T>(T, uint32_t);
  constexpr auto op = of_width<T>;
  const auto choose = [](auto& m, auto a, auto b, auto scc) { return m.select(scc, a, b); };

  binder.template bind<T(T)>(op(s_mov_b32, s_mov_b64), kMove);
  binder.template bind<T(T, T, bool)>(op(s_cselect_b32, s_cselect_b64), choose);
  binder.template bind<T(T, T, bool)>(op(s_cmov_b32, s_cmov_b64), choose);
  if constexpr (sizeof(T) == 4) {
    binder.template bind<T(T)>(s_movk_i32, kMove);
    binder.template bind<T(T, T, bool)>(s_cmovk_i32, choose);
  }
  binder.template bind<Flagged<T>(T)>(op(s_not_b32, s_not_b64), flagging_nonzero(kNot));
  binder.template bind<Logic>(op(s_and_b32, s_and_b64), flagging_nonzero(kAnd));
  binder.template bind<Logic>(op(s_or_b32, s_or_b64), flagging_nonzero(kOr));
  binder.template bind<Logic>(op(s_xor_b32, s_xor_b64), flagging_nonzero(kXor));
  binder.template bind<Logic>(op(s_andn2_b32, s_andn2_b64), flagging_nonzero(kAndNot));
  binder.template bind<Logic>(op(s_orn2_b32, s_orn2_b64), flagging_nonzero(kOrNot));
  binder.template bind<Logic>(op(s_nand_b32, s_nand_b64), flagging_nonzero(kNand));
  binder.template bind<Logic>(op(s_nor_b32, s_nor_b64), flagging_nonzero(kNor));
  binder.template bind<Logic>(op(s_xnor_b32, s_xnor_b64), flagging_nonzero(kXnor));
  binder.template bind<Shift>(op(s_lshl_b32, s_lshl_b64), flagging_nonzero(kShiftLeft));
  binder.template bind<Shift>(op(s_lshr_b32, s_lshr_b64), flagging_nonzero(kShiftRight));
  binder.template bind<Flagged<Signed>(Signed, uint32_t)>(op(s_ashr_i32, s_ashr_i64),
                                                          flagging_nonzero(kShiftRight));
  binder.template bind<Shift>(op(s_bfe_u32, s_bfe_u64), flagging_nonzero(kScalarBitField<false>));
  binder.template bind<Shift>(op(s_bfe_i32, s_bfe_i64), flagging_nonzero(kScalarBitField<true>));
  binder.template bind<T(uint32_t, uint32_t)>(op(s_bfm_b32, s_bfm_b64), kBitMask<T>);
}

template <class T, class Binder>
void bind_scalar_bits(Binder& binder) {
  using enum isa::Op;
  using Count = Flagged<uint32_t>(T);
  using Search = uint32_t(T);
  constexpr auto op = of_width<T>;

  binder.template bind<T(T)>(op(s_brev_b32, s_brev_b64), kReverseBits);
  binder.template bind<Flagged<T>(T)>(
      op(s_wqm_b32, s_wqm_b64), flagging_nonzero([](auto& m, auto a) { return any_in_quads(m, a) * T{15}; }));
  binder.template bind<Count>(op(s_bcnt0_i32_b32, s_bcnt0_i32_b64),
                              flagging_nonzero([](auto& m, auto a) { return count_ones(m, ~a); }));
  binder.template bind<Count>(op(s_bcnt1_i32_b32, s_bcnt1_i32_b64),
                              flagging_nonzero([](auto& m, auto a) { return count_ones(m, a); }));
  binder.template bind<Search>(op(s_ff0_i32_b32, s_ff0_i32_b64),
                               [](auto& m, auto a) { return kFirstOneFromBottom(m, ~a); });
  binder.template bind<Search>(op(s_ff1_i32_b32, s_ff1_i32_b64), kFirstOneFromBottom);
  binder.template bind<Search>(op(s_flbit_i32_b32, s_flbit_i32_b64), kFirstOneFromTop);
  binder.template bind<Search>(op(s_flbit_i32, s_flbit_i32_i64), kFirstUnlikeSignFromTop);
  binder.template bind<T(uint32_t, T)>(op(s_bitset0_b32, s_bitset0_b64), [](auto& m, auto bit, auto old) {
    return old & ~m.shift_left(T{1}, bit);
  });
  binder.template bind<T(uint32_t, T)>(op(s_bitset1_b32, s_bitset1_b64), [](auto& m, auto bit, auto old) {
    return old | m.shift_left(T{1}, bit);
  });
  binder.template bind<bool(T, uint32_t)>(op(s_bitcmp0_b32, s_bitcmp0_b64), [](auto& m, auto a, auto bit) {
    return (m.shift_right(a, bit) & T{1}) == T{0};
  });
  binder.template bind<bool(T, uint32_t)>(op(s_bitcmp1_b32, s_bitcmp1_b64), [](auto& m, auto a, auto bit) {
    return (m.shift_right(a, bit) & T{1}) != T{0};
  });
}

template <class Binder>
void bind_scalar_compares(Binder& binder) {
  using enum isa::Condition;
  for (const isa::Operation& operation : isa::all_operations()) {
    if (operation.unit != isa::Unit::scalar_alu || operation.compare.condition == none) continue;
    switch (operation.compare.type) {
      case isa::Type::i32: bind_integer_compare<int32_t>(binder, operation); break;
      case isa::Type::u32: bind_integer_compare<uint32_t>(binder, operation); break;
      default: bind_condition<uint64_t, decltype(kMove), eq, lg>(binder, operation); break;
    }
  }
}

/// The operations that write EXEC. Their sources are src0 and EXEC; the result is the new EXEC, with SCC.
/// The destination gets the old EXEC, unless saves_new_exec().
template <class Binder>
void bind_exec_operations(Binder& binder) {
  using enum isa::Op;
  using Logic = Flagged<uint64_t>(uint64_t, uint64_t);

  binder.template bind<Logic>(s_and_saveexec_b64, flagging_nonzero(kAnd));
  binder.template bind<Logic>(s_or_saveexec_b64, flagging_nonzero(kOr));
  binder.template bind<Logic>(s_xor_saveexec_b64, flagging_nonzero(kXor));
  binder.template bind<Logic>(s_andn2_saveexec_b64, flagging_nonzero(kAndNot));
  binder.template bind<Logic>(s_orn2_saveexec_b64, flagging_nonzero(kOrNot));
  binder.template bind<Logic>(s_nand_saveexec_b64, flagging_nonzero(kNand));
  binder.template bind<Logic>(s_nor_saveexec_b64, flagging_nonzero(kNor));
  binder.template bind<Logic>(s_xnor_saveexec_b64, flagging_nonzero(kXnor));
  binder.template bind<Logic>(s_andn1_saveexec_b64, flagging_nonzero(reversed(kAndNot)));
  binder.template bind<Logic>(s_orn1_saveexec_b64, flagging_nonzero(reversed(kOrNot)));
  binder.template bind<Logic>(s_andn1_wrexec_b64, flagging_nonzero(reversed(kAndNot)));
  binder.template bind<Logic>(s_andn2_wrexec_b64, flagging_nonzero(kAndNot));
}

constexpr bool saves_new_exec(isa::Op op) {
  return op == isa::Op::s_andn1_wrexec_b64 || op == isa::Op::s_andn2_wrexec_b64;
}

/// All but those of bind_exec_operations().
template <class Binder>
void bind_scalar_operations(Binder& binder) {
  bind_scalar_arithmetic(binder);
  bind_scalar_packing(binder);
  bind_scalar_logic<uint32_t>(binder);
  bind_scalar_logic<uint64_t>(binder);
  bind_scalar_bits<uint32_t>(binder);
  bind_scalar_bits<uint64_t>(binder);
  bind_scalar_compares(binder);
}

}  // namespace gcn::emu::lane
