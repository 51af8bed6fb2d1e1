// The vector ALU's generic integer operations, listed for a binder.
//
// The parameters are the sources, then the old destination or VCC where the table says that they are read.
// A bool parameter is the lane's bit of a mask. A bool result, or the flag of a Flagged one, goes to a mask.
// 16-bit operations take dwords, ignore their upper halves, and clear that of the result.
#pragma once

#include <cstdint>

#include "emu/semantics/lane/integer.hpp"
#include "isa/codec/operation.hpp"

namespace gcn::emu::lane {

inline constexpr auto kZeroExtend16 = [](auto&, auto a) { return a & 0xffffU; };
inline constexpr auto kSignExtend16 = [](auto& m, auto a) { return sign_extend<16>(m, a); };
inline constexpr auto kZeroExtend24 = [](auto&, auto a) { return a & 0xffffffU; };
inline constexpr auto kSignExtend24 = [](auto& m, auto a) { return sign_extend<24>(m, a); };

/// A 16-bit operation from its 32-bit twin.
template <class Extend, class Function>
constexpr auto in_16_bits(Extend, Function) {
  return [](auto& m, auto... sources) {
    return as<uint32_t>(m, Function{}(m, Extend{}(m, sources)...)) & 0xffffU;
  };
}

template <class Extend, class Shift>
constexpr auto shift_16_bits(Extend, Shift) {
  return [](auto& m, auto count, auto a) {
    return as<uint32_t>(m, Shift{}(m, Extend{}(m, a), count & 15U)) & 0xffffU;
  };
}

template <class Extend>
constexpr auto multiply_24_bits(Extend) {
  return [](auto& m, auto a, auto b, auto... addend) {
    return ((as<uint32_t>(m, Extend{}(m, a)) * as<uint32_t>(m, Extend{}(m, b))) + ... + addend);
  };
}

template <class Extend>
constexpr auto multiply_high_24_bits(Extend) {
  return [](auto& m, auto a, auto b) {
    return as<uint32_t>(m, m.multiply_high(Extend{}(m, a), Extend{}(m, b)));
  };
}

/// The dword that begins `bits` (modulo 32) into the pair.
auto funnel_shift(auto& m, auto high, auto low, auto bits) {
  return m.shift_right(low, bits) | m.shift_left(m.shift_left(high, 1U), ~bits);
}

/// One byte of v_perm_b32: a byte of the pair, the sign of one of its words, 0 or 0xff.
auto permuted_byte(auto& m, auto high, auto low, auto selector) {
  const auto is_sign = selector >= 8U;
  const auto position = m.select(is_sign, selector + selector + 1U, selector);
  const auto byte =
      m.shift_right(m.select((position & 4U) != 0U, high, low), m.shift_left(position, 3U)) & 0xffU;
  const auto is_ones = either(selector > 12U, both(selector < 12U, byte >= 0x80U));
  return m.select(is_sign, m.select(is_ones, 0xffU, 0U), byte);
}

template <class Binder>
void bind_vector_logic(Binder& binder) {
  using enum isa::Op;
  using Unary = uint32_t(uint32_t);
  using Binary = uint32_t(uint32_t, uint32_t);
  using Ternary = uint32_t(uint32_t, uint32_t, uint32_t);

  binder.template bind<Unary>(v_mov_b32, kMove);
  binder.template bind<uint32_t(uint32_t, uint32_t, bool)>(
      v_cndmask_b32, [](auto& m, auto a, auto b, auto chosen) { return m.select(chosen, b, a); });
  binder.template bind<Unary>(v_not_b32, kNot);
  binder.template bind<Binary>(v_and_b32, kAnd);
  binder.template bind<Binary>(v_or_b32, kOr);
  binder.template bind<Binary>(v_xor_b32, kXor);
  binder.template bind<Binary>(v_xnor_b32, kXnor);
  binder.template bind<Ternary>(v_or3_b32, of_three(kOr));
  binder.template bind<Ternary>(v_and_or_b32, [](auto&, auto a, auto b, auto c) { return (a & b) | c; });
  binder.template bind<Ternary>(v_bfi_b32,
                                [](auto&, auto mask, auto a, auto b) { return (mask & a) | (~mask & b); });

  binder.template bind<Unary>(v_bfrev_b32, kReverseBits);
  binder.template bind<Unary>(v_ffbh_u32, kFirstOneFromTop);
  binder.template bind<Unary>(v_ffbh_i32, kFirstUnlikeSignFromTop);
  binder.template bind<Unary>(v_ffbl_b32, kFirstOneFromBottom);
  binder.template bind<Binary>(v_bcnt_u32_b32,
                               [](auto& m, auto a, auto b) { return m.population_count(a) + b; });
  binder.template bind<Binary>(v_mbcnt_lo_u32_b32, [](auto& m, auto mask, auto b) {
    return m.population_count(mask & m.select(m.lane() < 32U, low_bits<uint32_t>(m, m.lane()), ~0U)) + b;
  });
  binder.template bind<Binary>(v_mbcnt_hi_u32_b32, [](auto& m, auto mask, auto b) {
    return m.population_count(mask & m.select(m.lane() < 32U, 0U, low_bits<uint32_t>(m, m.lane()))) + b;
  });
}

template <class Binder>
void bind_vector_shifts(Binder& binder) {
  using enum isa::Op;
  using Binary = uint32_t(uint32_t, uint32_t);
  using Ternary = uint32_t(uint32_t, uint32_t, uint32_t);

  binder.template bind<Binary>(v_lshl_b32, kShiftLeft);
  binder.template bind<Binary>(v_lshr_b32, kShiftRight);
  binder.template bind<int32_t(int32_t, uint32_t)>(v_ashr_i32, kShiftRight);
  binder.template bind<Binary>(v_lshlrev_b32, reversed(kShiftLeft));
  binder.template bind<Binary>(v_lshrrev_b32, reversed(kShiftRight));
  binder.template bind<int32_t(uint32_t, int32_t)>(v_ashrrev_i32, reversed(kShiftRight));
  binder.template bind<uint64_t(uint64_t, uint32_t)>(v_lshl_b64, kShiftLeft);
  binder.template bind<uint64_t(uint64_t, uint32_t)>(v_lshr_b64, kShiftRight);
  binder.template bind<int64_t(int64_t, uint32_t)>(v_ashr_i64, kShiftRight);
  binder.template bind<uint64_t(uint32_t, uint64_t)>(v_lshlrev_b64, reversed(kShiftLeft));
  binder.template bind<uint64_t(uint32_t, uint64_t)>(v_lshrrev_b64, reversed(kShiftRight));
  binder.template bind<int64_t(uint32_t, int64_t)>(v_ashrrev_i64, reversed(kShiftRight));
  binder.template bind<Ternary>(v_lshl_or_b32,
                                [](auto& m, auto a, auto b, auto c) { return m.shift_left(a, b) | c; });
  binder.template bind<Ternary>(v_lshl_add_u32,
                                [](auto& m, auto a, auto b, auto c) { return m.shift_left(a, b) + c; });
  binder.template bind<Ternary>(v_add_lshl_u32,
                                [](auto& m, auto a, auto b, auto c) { return m.shift_left(a + b, c); });
}

template <class Binder>
void bind_vector_fields(Binder& binder) {
  using enum isa::Op;
  using Ternary = uint32_t(uint32_t, uint32_t, uint32_t);

  binder.template bind<uint32_t(uint32_t, uint32_t)>(v_bfm_b32, kBitMask<uint32_t>);
  binder.template bind<Ternary>(v_bfe_u32, [](auto& m, auto a, auto offset, auto width) {
    return m.shift_right(a, offset) & low_bits<uint32_t>(m, width);
  });
  binder.template bind<uint32_t(int32_t, uint32_t, uint32_t)>(
      v_bfe_i32, [](auto& m, auto a, auto offset, auto width) {
        return sign_extend_field(m, as<uint32_t>(m, m.shift_right(a, offset)) & low_bits<uint32_t>(m, width),
                                 width);
      });
  binder.template bind<Ternary>(
      v_alignbit_b32, [](auto& m, auto a, auto b, auto bits) { return funnel_shift(m, a, b, bits); });
  binder.template bind<Ternary>(v_alignbyte_b32, [](auto& m, auto a, auto b, auto bytes) {
    return funnel_shift(m, a, b, m.shift_left(bytes, 3U));
  });
  binder.template bind<Ternary>(v_perm_b32, [](auto& m, auto a, auto b, auto selectors) {
    const auto byte_at = [&](uint32_t bit) {
      return m.shift_left(permuted_byte(m, a, b, m.shift_right(selectors, bit) & 0xffU), bit);
    };
    return byte_at(0) | byte_at(8) | byte_at(16) | byte_at(24);
  });
}

template <class Binder>
void bind_vector_sums(Binder& binder) {
  using enum isa::Op;
  using Binary = uint32_t(uint32_t, uint32_t);
  using Ternary = uint32_t(uint32_t, uint32_t, uint32_t);
  using CarryOut = Flagged<uint32_t>(uint32_t, uint32_t);
  using WithCarry = Flagged<uint32_t>(uint32_t, uint32_t, bool);

  for (isa::Op op : {v_add_u32, v_add_i32}) binder.template bind<Binary>(op, kAdd);
  for (isa::Op op : {v_sub_u32, v_sub_i32}) binder.template bind<Binary>(op, kSubtract);
  binder.template bind<Binary>(v_subrev_u32, reversed(kSubtract));
  binder.template bind<Ternary>(v_add3_u32, of_three(kAdd));
  binder.template bind<Ternary>(v_xad_u32, [](auto&, auto a, auto b, auto c) { return (a ^ b) + c; });
  binder.template bind<CarryOut>(v_add_co_u32, kAddCarryOut);
  binder.template bind<CarryOut>(v_sub_co_u32, kSubtractBorrowOut);
  binder.template bind<CarryOut>(v_subrev_co_u32, reversed(kSubtractBorrowOut));
  binder.template bind<WithCarry>(v_addc_co_u32, kAddWithCarry);
  binder.template bind<WithCarry>(v_subb_co_u32, kSubtractWithBorrow);
  binder.template bind<WithCarry>(v_subbrev_co_u32, reversed(kSubtractWithBorrow));
}

template <class Binder>
void bind_vector_products(Binder& binder) {
  using enum isa::Op;
  using Binary = uint32_t(uint32_t, uint32_t);
  using Ternary = uint32_t(uint32_t, uint32_t, uint32_t);

  for (isa::Op op : {v_mul_lo_u32, v_mul_lo_i32}) binder.template bind<Binary>(op, kMultiply);
  binder.template bind<Binary>(v_mul_hi_u32, kMultiplyHigh);
  binder.template bind<int32_t(int32_t, int32_t)>(v_mul_hi_i32, kMultiplyHigh);
  binder.template bind<Binary>(v_mul_u32_u24, multiply_24_bits(kZeroExtend24));
  binder.template bind<Binary>(v_mul_i32_i24, multiply_24_bits(kSignExtend24));
  binder.template bind<Ternary>(v_mad_u32_u24, multiply_24_bits(kZeroExtend24));
  binder.template bind<Ternary>(v_mad_i32_i24, multiply_24_bits(kSignExtend24));
  binder.template bind<Binary>(v_mul_hi_u32_u24, multiply_high_24_bits(kZeroExtend24));
  binder.template bind<Binary>(v_mul_hi_i32_i24, multiply_high_24_bits(kSignExtend24));
  binder.template bind<Flagged<uint64_t>(uint32_t, uint32_t, uint64_t)>(
      v_mad_u64_u32,
      [](auto& m, auto a, auto b, auto c) { return kAddCarryOut(m, c, m.multiply_wide(a, b)); });
  // The flag is bit 64 of the exact sum: its sign.
  binder.template bind<Flagged<uint64_t>(int32_t, int32_t, uint64_t)>(
      v_mad_i64_i32, [](auto& m, auto a, auto b, auto c) {
        const auto product = as<uint64_t>(m, m.multiply_wide(a, b));
        const auto sum = product + c;
        return flagged(sum, is_negative(m, (product & c) | ((product ^ c) & sum)));
      });
}

template <class Binder>
void bind_vector_extremes(Binder& binder) {
  using enum isa::Op;
  const auto bind_type = [&]<class T>(T, isa::Op min, isa::Op max, isa::Op min3, isa::Op max3, isa::Op med3) {
    binder.template bind<T(T, T)>(min, kMin);
    binder.template bind<T(T, T)>(max, kMax);
    binder.template bind<T(T, T, T)>(min3, of_three(kMin));
    binder.template bind<T(T, T, T)>(max3, of_three(kMax));
    binder.template bind<T(T, T, T)>(med3, kMedian);
  };
  bind_type(uint32_t{}, v_min_u32, v_max_u32, v_min3_u32, v_max3_u32, v_med3_u32);
  bind_type(int32_t{}, v_min_i32, v_max_i32, v_min3_i32, v_max3_i32, v_med3_i32);

  const auto bind_16_bits = [&](auto extend, isa::Op min3, isa::Op max3, isa::Op med3) {
    using Ternary = uint32_t(uint32_t, uint32_t, uint32_t);
    binder.template bind<Ternary>(min3, in_16_bits(extend, of_three(kMin)));
    binder.template bind<Ternary>(max3, in_16_bits(extend, of_three(kMax)));
    binder.template bind<Ternary>(med3, in_16_bits(extend, kMedian));
  };
  bind_16_bits(kZeroExtend16, v_min3_u16, v_max3_u16, v_med3_u16);
  bind_16_bits(kSignExtend16, v_min3_i16, v_max3_i16, v_med3_i16);
}

template <class Binder>
void bind_vector_16_bit(Binder& binder) {
  using enum isa::Op;
  using Binary = uint32_t(uint32_t, uint32_t);
  using Ternary = uint32_t(uint32_t, uint32_t, uint32_t);
  const auto bind_with_packed = [&](isa::Op single, isa::Op packed, auto function) {
    binder.template bind<Binary>(single, function);
    binder.template bind<Binary>(packed, on_both_halves(function));
  };
  const auto mad = [](auto&, auto a, auto b, auto c) { return (a * b + c) & 0xffffU; };

  bind_with_packed(v_add_u16, v_pk_add_u16, in_16_bits(kMove, kAdd));
  bind_with_packed(v_add_i16, v_pk_add_i16, in_16_bits(kMove, kAdd));
  bind_with_packed(v_sub_u16, v_pk_sub_u16, in_16_bits(kMove, kSubtract));
  bind_with_packed(v_sub_i16, v_pk_sub_i16, in_16_bits(kMove, kSubtract));
  binder.template bind<Binary>(v_subrev_u16, in_16_bits(kMove, reversed(kSubtract)));
  bind_with_packed(v_mul_lo_u16, v_pk_mul_lo_u16, in_16_bits(kMove, kMultiply));
  bind_with_packed(v_min_u16, v_pk_min_u16, in_16_bits(kZeroExtend16, kMin));
  bind_with_packed(v_max_u16, v_pk_max_u16, in_16_bits(kZeroExtend16, kMax));
  bind_with_packed(v_min_i16, v_pk_min_i16, in_16_bits(kSignExtend16, kMin));
  bind_with_packed(v_max_i16, v_pk_max_i16, in_16_bits(kSignExtend16, kMax));
  bind_with_packed(v_lshlrev_b16, v_pk_lshlrev_b16, shift_16_bits(kMove, kShiftLeft));
  bind_with_packed(v_lshrrev_b16, v_pk_lshrrev_b16, shift_16_bits(kZeroExtend16, kShiftRight));
  bind_with_packed(v_ashrrev_i16, v_pk_ashrrev_i16, shift_16_bits(kSignExtend16, kShiftRight));
  for (isa::Op op : {v_mad_u16, v_mad_i16, v_mad_legacy_u16, v_mad_legacy_i16}) {
    binder.template bind<Ternary>(op, mad);
  }
  for (isa::Op op : {v_pk_mad_u16, v_pk_mad_i16}) binder.template bind<Ternary>(op, on_both_halves(mad));
}

template <class Binder>
void bind_integer_operations(Binder& binder) {
  bind_vector_logic(binder);
  bind_vector_shifts(binder);
  bind_vector_fields(binder);
  bind_vector_sums(binder);
  bind_vector_products(binder);
  bind_vector_extremes(binder);
  bind_vector_16_bit(binder);
}

}  // namespace gcn::emu::lane
