// Generic integer operations that the scalar and the vector ALU share.
#pragma once

#include <cstdint>
#include <type_traits>

#include "emu/semantics/lane/generic.hpp"

namespace gcn::emu::lane {

/// What the searches for a bit give when there is none.
inline constexpr uint32_t kNoBit = 0xffffffff;

auto low_dword(auto& m, auto value) { return convert<uint32_t>(m, value); }
auto high_dword(auto& m, auto value) { return convert<uint32_t>(m, m.shift_right(value, 32U)); }
auto join_dwords(auto& m, auto low, auto high) {
  return convert<uint64_t>(m, low) | m.shift_left(convert<uint64_t>(m, high), 32U);
}

/// The low `Width` bits of a dword, as an int32_t.
template <uint32_t Width>
auto sign_extend(auto& m, auto value) {
  return m.shift_right(as<int32_t>(m, m.shift_left(value, 32U - Width)), 32U - Width);
}

auto is_negative(auto& m, auto value) {
  using Signed = std::make_signed_t<Plain<decltype(value)>>;
  return as<Signed>(m, value) < Signed{0};
}

auto absolute(auto& m, auto value) { return m.select(is_negative(m, value), 0U - value, value); }
auto clamp_between(auto& m, auto value, auto low, auto high) { return m.min(m.max(value, low), high); }
auto one_if(auto& m, auto condition) { return m.select(condition, 1U, 0U); }

template <class T>
auto low_bits(auto& m, auto count) {
  return m.shift_left(T{1}, count) - T{1};
}

/// Extends an unsigned field of `width` bits, which may be 0, by its top bit.
auto sign_extend_field(auto& m, auto field, auto width) {
  using T = Plain<decltype(field)>;
  const auto top = m.shift_right(m.shift_left(T{1}, width), 1U);
  return (field ^ top) - top;
}

auto reverse_dword(auto& m, auto value) {
  const auto swap = [&m](auto x, uint32_t mask, uint32_t distance) {
    return m.shift_left(x & mask, distance) | (m.shift_right(x, distance) & mask);
  };
  const auto within_bytes = swap(swap(swap(value, 0x55555555, 1), 0x33333333, 2), 0x0f0f0f0f, 4);
  return swap(swap(within_bytes, 0x00ff00ff, 8), 0x0000ffff, 16);
}

template <class Value>
inline constexpr bool kIsWide = sizeof(Plain<Value>) == 8;

auto count_ones(auto& m, auto value) {
  if constexpr (kIsWide<decltype(value)>) {
    return m.population_count(low_dword(m, value)) + m.population_count(high_dword(m, value));
  } else {
    return m.population_count(value);
  }
}

auto count_leading_zeros(auto& m, auto value) {
  if constexpr (kIsWide<decltype(value)>) {
    const auto high = high_dword(m, value);
    return m.select(high == 0U, m.leading_zeros(low_dword(m, value)) + 32U, m.leading_zeros(high));
  } else {
    return m.leading_zeros(value);
  }
}

inline constexpr auto kMove = [](auto&, auto a) { return a; };
inline constexpr auto kNot = [](auto&, auto a) { return ~a; };
inline constexpr auto kAnd = [](auto&, auto a, auto b) { return a & b; };
inline constexpr auto kOr = [](auto&, auto a, auto b) { return a | b; };
inline constexpr auto kXor = [](auto&, auto a, auto b) { return a ^ b; };
inline constexpr auto kXnor = [](auto&, auto a, auto b) { return ~(a ^ b); };
inline constexpr auto kAdd = [](auto&, auto a, auto b) { return a + b; };
inline constexpr auto kSubtract = [](auto&, auto a, auto b) { return a - b; };
inline constexpr auto kMultiply = [](auto&, auto a, auto b) { return a * b; };
inline constexpr auto kMultiplyHigh = [](auto& m, auto a, auto b) { return m.multiply_high(a, b); };
inline constexpr auto kShiftLeft = [](auto& m, auto a, auto count) { return m.shift_left(a, count); };
inline constexpr auto kShiftRight = [](auto& m, auto a, auto count) { return m.shift_right(a, count); };
inline constexpr auto kMin = [](auto& m, auto a, auto b) { return m.min(a, b); };
inline constexpr auto kMax = [](auto& m, auto a, auto b) { return m.max(a, b); };
inline constexpr auto kMedian = [](auto& m, auto a, auto b, auto c) {
  return clamp_between(m, c, m.min(a, b), m.max(a, b));
};

inline constexpr auto kAddCarryOut = [](auto&, auto a, auto b) { return flagged(a + b, a + b < a); };
inline constexpr auto kSubtractBorrowOut = [](auto&, auto a, auto b) { return flagged(a - b, a < b); };
inline constexpr auto kAddWithCarry = [](auto& m, auto a, auto b, auto carry) {
  const auto partial = a + b;
  const auto sum = partial + one_if(m, carry);
  return flagged(sum, either(partial < a, sum < partial));
};
inline constexpr auto kSubtractWithBorrow = [](auto& m, auto a, auto b, auto borrow) {
  return flagged(a - b - one_if(m, borrow), either(a < b, both(a == b, borrow)));
};

template <class T>
inline constexpr auto kBitMask =
    [](auto& m, auto width, auto offset) { return m.shift_left(low_bits<T>(m, width), offset); };

inline constexpr auto kReverseBits = [](auto& m, auto a) {
  if constexpr (kIsWide<decltype(a)>) {
    return join_dwords(m, reverse_dword(m, high_dword(m, a)), reverse_dword(m, low_dword(m, a)));
  } else {
    return reverse_dword(m, a);
  }
};

inline constexpr auto kFirstOneFromTop = [](auto& m, auto a) {
  return m.select(a == Plain<decltype(a)>{0}, kNoBit, count_leading_zeros(m, a));
};
inline constexpr auto kFirstUnlikeSignFromTop = [](auto& m, auto a) {
  return kFirstOneFromTop(m, m.select(is_negative(m, a), ~a, a));
};
inline constexpr auto kFirstOneFromBottom = [](auto& m, auto a) {
  using T = Plain<decltype(a)>;
  return m.select(a == T{0}, kNoBit, count_ones(m, ~a & (a - T{1})));
};

}  // namespace gcn::emu::lane
