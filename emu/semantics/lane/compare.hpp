// Generic compares, for the scalar and the vector ALU.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "emu/semantics/lane/float.hpp"
#include "isa/codec/operation.hpp"

namespace gcn::emu::lane {

template <isa::Condition Which>
auto compare_integers(auto a, auto b) {
  using enum isa::Condition;
  if constexpr (Which == lt) return a < b;
  if constexpr (Which == eq) return a == b;
  if constexpr (Which == le) return a <= b;
  if constexpr (Which == gt) return a > b;
  if constexpr (Which == lg) return a != b;
  if constexpr (Which == ge) return a >= b;
  if constexpr (Which == o) return either(a == b, a != b);
  if constexpr (Which == f) return both(a == b, a != b);
}

template <isa::Condition Which>
auto compare_floats(auto& m, auto a, auto b) {
  using enum isa::Condition;
  if constexpr (Which == lt) return m.less(a, b);
  if constexpr (Which == eq) return m.equal(a, b);
  if constexpr (Which == le) return m.less_equal(a, b);
  if constexpr (Which == gt) return m.less(b, a);
  if constexpr (Which == lg) return either(m.less(a, b), m.less(b, a));
  if constexpr (Which == ge) return m.less_equal(b, a);
  if constexpr (Which == o) return !m.unordered(a, b);
  if constexpr (Which == f) return m.less(a, a);
}

/// Each of the last eight conditions is the opposite of one of the first eight.
template <isa::Condition Which>
auto compare(auto& m, auto a, auto b) {
  if constexpr (Which >= isa::Condition::u) {
    constexpr auto kOpposite = static_cast<isa::Condition>(15 - static_cast<int>(Which));
    return !compare<kOpposite>(m, a, b);
  } else if constexpr (std::is_floating_point_v<Plain<decltype(a)>>) {
    return compare_floats<Which>(m, a, b);
  } else {
    return compare_integers<Which>(a, b);
  }
}

/// Binds a compare of the table to its condition. `Widen` makes each source a number that can be compared.
template <class Source, class Widen, isa::Condition... Conditions>
void bind_condition(auto& binder, const isa::Operation& operation) {
  const auto bind_if_named = [&]<isa::Condition Which>() {
    if (operation.compare.condition != Which) return;
    binder.template bind<bool(Source, Source)>(operation.op, [](auto& m, auto a, auto b) {
      return compare<Which>(m, Widen{}(m, a), Widen{}(m, b));
    });
  };
  (bind_if_named.template operator()<Conditions>(), ...);
}

template <class Source, class Widen = decltype(kMove)>
void bind_integer_compare(auto& binder, const isa::Operation& operation) {
  using enum isa::Condition;
  bind_condition<Source, Widen, f, lt, eq, le, gt, lg, ge, tru>(binder, operation);
}

template <class Source, class Widen = decltype(kMove)>
void bind_float_compare(auto& binder, const isa::Operation& operation) {
  using enum isa::Condition;
  bind_condition<Source, Widen, f, lt, eq, le, gt, lg, ge, o, u, nge, nlg, ngt, nle, neq, nlt, tru>(
      binder, operation);
}

/// v_cmp_class. The mask's bits are: signalling NaN, quiet NaN, then from -infinity up to +infinity.
template <class Layout>
inline constexpr auto kIsOfClass = [](auto& m, auto bits, auto mask) {
  using Bits = typename Layout::Bits;
  const auto size = bits & Layout::kMagnitude;
  const auto is_negative = (bits & Layout::kSign) != Bits{0};
  const auto has_bit = [&](unsigned bit) { return (mask & 1U << bit) != 0U; };
  const auto is_from = [&](Bits first, Bits end) { return size - first < Bits{end - first}; };
  // A term for each size, since the mask is mostly a constant, and then rules out most of them.
  const auto wants = [&](unsigned rank) {
    return m.select(is_negative, has_bit(5 - rank), has_bit(6 + rank));
  };
  constexpr Bits kFirstQuiet = Layout::kInfinity | Layout::kQuiet;
  const auto is_wanted_nan = either(both(is_from(Layout::kInfinity + 1, kFirstQuiet), has_bit(0)),
                                    both(size >= kFirstQuiet, has_bit(1)));
  const auto is_small =
      either(both(size == Bits{0}, wants(0)), both(is_from(1, Layout::kSmallestNormal), wants(1)));
  const auto is_large = either(both(is_from(Layout::kSmallestNormal, Layout::kInfinity), wants(2)),
                               both(size == Layout::kInfinity, wants(3)));
  return either(is_wanted_nan, either(is_small, is_large));
};

}  // namespace gcn::emu::lane
