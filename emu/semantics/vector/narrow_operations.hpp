// Dot products of narrow integers, and the common sums that `clamp` saturates, listed for a binder as in
// integer_operations.hpp.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "emu/semantics/vector/integer_operations.hpp"

namespace gcn::emu::lane {

using WordBinary = uint32_t(uint32_t, uint32_t);
using WordTernary = uint32_t(uint32_t, uint32_t, uint32_t);

/// The `Width` bits of `dword` at `offset`, with the sign that T has.
template <class T, uint32_t Width>
auto element(auto& m, auto dword, uint32_t offset = 0) {
  if constexpr (std::is_signed_v<T>) {
    return sign_extend<Width>(m, m.shift_right(dword, offset));
  } else {
    return as<int32_t>(m, m.shift_right(dword, offset) & ((1U << Width) - 1));
  }
}

/// Adds the products of the first `Count` elements of `a` and `b` to `sum`, in the type of that.
template <class T, uint32_t Width, uint32_t Count = 32 / Width>
inline constexpr auto kAddProducts = [](auto& m, auto a, auto b, auto sum) {
  using Sum = Plain<decltype(sum)>;
#pragma GCC unroll 8
  for (uint32_t index = 0; index < Count; ++index)
    sum = sum + convert<Sum>(m, element<T, Width>(m, a, index * Width)) *
                    convert<Sum>(m, element<T, Width>(m, b, index * Width));
  return sum;
};

/// Calls `bind(op, accumulator, function)`, with a number of the accumulator's type.
template <class Bind>
void for_each_dot_product(Bind bind) {
  using enum isa::Op;
  bind(v_mad_u32_u16, 0U, kAddProducts<uint32_t, 16, 1>);
  bind(v_mad_i32_i16, 0, kAddProducts<int32_t, 16, 1>);
  bind(v_dot2_u32_u16, 0U, kAddProducts<uint32_t, 16>);
  bind(v_dot4_u32_u8, 0U, kAddProducts<uint32_t, 8>);
  bind(v_dot8_u32_u4, 0U, kAddProducts<uint32_t, 4>);
  // No product, but it accumulates as they do.
  bind(v_sad_u32, 0U, [](auto& m, auto a, auto b, auto sum) {
    return sum + convert<Plain<decltype(sum)>>(m, m.max(a, b) - m.min(a, b));
  });
  // Those with a "c" take their addend from the destination.
  for (isa::Op op : {v_dot2_i32_i16, v_dot2c_i32_i16}) bind(op, 0, kAddProducts<int32_t, 16>);
  for (isa::Op op : {v_dot4_i32_i8, v_dot4c_i32_i8}) bind(op, 0, kAddProducts<int32_t, 8>);
  for (isa::Op op : {v_dot8_i32_i4, v_dot8c_i32_i4}) bind(op, 0, kAddProducts<int32_t, 4>);
}

template <class Binder>
void bind_dot_products(Binder& binder) {
  for_each_dot_product(
      [&](isa::Op op, auto, auto function) { binder.template bind<WordTernary>(op, function); });
}

/// For a sum or a difference of two numbers of the 16-bit type T.
template <class T, class Function>
constexpr auto saturated_in_16_bits(Function) {
  return [](auto& m, auto a, auto b) {
    using Limits = std::numeric_limits<T>;
    const auto exact = Function{}(m, element<T, 16>(m, a), element<T, 16>(m, b));
    return as<uint32_t>(m, clamp_between(m, exact, int32_t{Limits::min()}, int32_t{Limits::max()})) & 0xffffU;
  };
}

/// For signed dwords. `overflows` says so in its sign, and the result then has that of the first operand.
auto limited_on_overflow(auto& m, auto wrapped, auto first, auto overflows) {
  const auto limit = m.shift_right(first, 31U) + uint32_t{INT32_MAX};
  return m.select(as<int32_t>(m, overflows) < 0, limit, wrapped);
}

template <class Binder>
void bind_saturated_sums(Binder& binder) {
  using enum isa::Op;
  constexpr auto subtract = [](auto& m, auto a, auto b) { return m.max(a, b) - b; };
  binder.template bind<WordBinary>(v_add_u32, [](auto& m, auto a, auto b) { return m.min(a, ~b) + b; });
  binder.template bind<WordBinary>(v_sub_u32, subtract);
  binder.template bind<WordBinary>(v_subrev_u32, reversed(subtract));
  binder.template bind<WordBinary>(v_add_i32, [](auto& m, auto a, auto b) {
    return limited_on_overflow(m, a + b, a, ((a + b) ^ a) & ~(a ^ b));
  });
  binder.template bind<WordBinary>(v_sub_i32, [](auto& m, auto a, auto b) {
    return limited_on_overflow(m, a - b, a, ((a - b) ^ a) & (a ^ b));
  });

  const auto bind_with_packed = [&binder](isa::Op single, isa::Op packed, auto function) {
    binder.template bind<WordBinary>(single, function);
    binder.template bind<WordBinary>(packed, on_both_halves(function));
  };
  bind_with_packed(v_add_u16, v_pk_add_u16, saturated_in_16_bits<uint16_t>(kAdd));
  bind_with_packed(v_add_i16, v_pk_add_i16, saturated_in_16_bits<int16_t>(kAdd));
  bind_with_packed(v_sub_u16, v_pk_sub_u16, saturated_in_16_bits<uint16_t>(kSubtract));
  bind_with_packed(v_sub_i16, v_pk_sub_i16, saturated_in_16_bits<int16_t>(kSubtract));
  binder.template bind<WordBinary>(v_subrev_u16, saturated_in_16_bits<uint16_t>(reversed(kSubtract)));
}

}  // namespace gcn::emu::lane
