// Runs a generic operation (semantics/lane/primitives.hpp) on values that add a node for all that is done
// to them. So the JIT has no semantics of the ALUs of its own.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include "emu/jit/ir/builder.hpp"
#include "emu/state/mode.hpp"
#include "isa/codec/target.hpp"

namespace gcn::emu::jit {

template <class T>
inline constexpr Type kTypeOf = std::is_same_v<T, bool> ? Type::boolean
                                : sizeof(T) == 4        ? Type::dword
                                                        : Type::qword;
template <class T>
inline constexpr Number kNumberOf = std::is_floating_point_v<T> ? Number::floating
                                    : std::is_signed_v<T>       ? Number::signed_integer
                                                                : Number::unsigned_integer;

template <class T>
struct Recorded {
  using Plain = T;
  Builder* ir;
  Value value;
};

template <class T>
struct PlainOf {
  using Number = T;
};
template <class T>
struct PlainOf<Recorded<T>> {
  using Number = T;
};
template <class T>
using Plain = typename PlainOf<T>::Number;

template <class T>
Value value_of(Builder& /*ir*/, Recorded<T> recorded) {
  return recorded.value;
}
inline Value value_of(Builder& ir, bool constant) { return ir.boolean(constant); }
template <class T>
Value value_of(Builder& ir, T constant) {
  return ir.constant(kTypeOf<T>,
                     std::bit_cast<std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>(constant));
}

/// The operands are taken for what the first one is.
template <class Result, class First, class... Others>
Recorded<Result> record(Builder& ir, Op op, First first, Others... others) {
  return {&ir, ir.make(op, kTypeOf<Result>, kNumberOf<Plain<First>>,
                       {value_of(ir, first), value_of(ir, others)...})};
}

/// Two operands of one type, of which at least one is recorded.
template <class A, class B>
concept RecordedPair =
    std::same_as<Plain<A>, Plain<B>> && (!std::same_as<A, Plain<A>> || !std::same_as<B, Plain<B>>);

template <class Result, class A, class B>
Recorded<Result> record_pair(Op op, A a, B b) {
  if constexpr (std::is_class_v<A>) {
    return record<Result>(*a.ir, op, a, b);
  } else {
    return record<Result>(*b.ir, op, a, b);
  }
}

// clang-format off
template <class T> Recorded<T> operator~(Recorded<T> a) { return {a.ir, a.ir->bit_not(a.value)}; }
inline Recorded<bool> operator!(Recorded<bool> a) { return ~a; }
template <class A, RecordedPair<A> B> auto operator+(A a, B b) { return record_pair<Plain<A>>(Op::add, a, b); }
template <class A, RecordedPair<A> B> auto operator-(A a, B b) { return record_pair<Plain<A>>(Op::subtract, a, b); }
template <class A, RecordedPair<A> B> auto operator*(A a, B b) { return record_pair<Plain<A>>(Op::multiply, a, b); }
template <class A, RecordedPair<A> B> auto operator/(A a, B b) { return record_pair<Plain<A>>(Op::divide, a, b); }
template <class A, RecordedPair<A> B> auto operator&(A a, B b) { return record_pair<Plain<A>>(Op::bit_and, a, b); }
template <class A, RecordedPair<A> B> auto operator|(A a, B b) { return record_pair<Plain<A>>(Op::bit_or, a, b); }
template <class A, RecordedPair<A> B> auto operator^(A a, B b) { return record_pair<Plain<A>>(Op::bit_xor, a, b); }
template <class A, RecordedPair<A> B> auto operator<(A a, B b) { return record_pair<bool>(Op::less, a, b); }
template <class A, RecordedPair<A> B> auto operator==(A a, B b) { return record_pair<bool>(Op::equal, a, b); }
template <class A, RecordedPair<A> B> auto operator>(A a, B b) { return b < a; }
template <class A, RecordedPair<A> B> auto operator<=(A a, B b) { return !(b < a); }
template <class A, RecordedPair<A> B> auto operator>=(A a, B b) { return !(a < b); }
template <class A, RecordedPair<A> B> auto operator!=(A a, B b) { return !record_pair<bool>(Op::equal, a, b); }
// clang-format on

/// The recording twin of lane::Arithmetic.
class Recorder {
 public:
  /// Only the lanes of the mask `active` need their results.
  Recorder(Builder& ir, Patterns& patterns, Mode mode, isa::AluFacts facts, Value active)
      : ir_(ir), patterns_(patterns), mode_(mode), facts_(facts), active_(active) {}

  Builder& ir() const { return ir_; }
  Mode mode() const { return mode_; }
  isa::AluFacts facts() const { return facts_; }
  Recorder with_mode(Mode mode) const { return {ir_, patterns_, mode, facts_, active_}; }
  Recorded<uint32_t> lane() const { return {&ir_, ir_.table(patterns_.stepping_by(1))}; }

  template <class To>
  Recorded<To> reinterpret(auto value) const {
    return {&ir_, value_of(ir_, value)};
  }

  template <class To, class From>
  Recorded<To> convert(From value) const {
    return {&ir_, converted(value_of(ir_, value), kNumberOf<Plain<From>>, kTypeOf<To>, kNumberOf<To>)};
  }

  template <class To, class From>
  Recorded<To> bare_convert(Recorded<From> value) const {
    return {&ir_, ir_.add_node(conversion(value.value, kNumberOf<From>, kTypeOf<To>, kNumberOf<To>))};
  }

  template <class A>
  auto multiply_wide(A a, auto b) const {
    using Wide = std::conditional_t<std::is_signed_v<Plain<A>>, int64_t, uint64_t>;
    return record<Wide>(ir_, Op::multiply_wide, a, b);
  }
  template <class A>
  Recorded<Plain<A>> multiply_high(A a, auto b) const {
    return {&ir_, ir_.high(multiply_wide(a, b).value)};
  }

  template <class A>
  Recorded<Plain<A>> select(auto condition, A a, auto b) const {
    return record<Plain<A>>(ir_, Op::select, condition, a, b);
  }
  template <class A>
  A shortcut(auto is_usual, auto quick, A general) const {
    const Value is_unusual = ir_.bit_and(ir_.bit_not(is_usual.value), ir_.expand(active_));
    return {&ir_, ir_.make(Op::shortcut, kTypeOf<Plain<A>>, {is_unusual, value_of(ir_, quick), general.value},
                           0, true)};
  }

  Recorded<bool> rare_case(Recorded<bool> condition) const {
    Region& region = ir_.region();
    region.has_rare_cases = true;
    return region.covers_rare_cases ? condition : Recorded<bool>{&ir_, ir_.boolean(false)};
  }

  // clang-format off
  auto shift_left(auto value, auto count) const { return like_first(Op::shift_left, value, count); }
  auto shift_right(auto value, auto count) const { return like_first(Op::shift_right, value, count); }
  auto min(auto a, auto b) const { return like_first(Op::min, a, b); }
  auto max(auto a, auto b) const { return like_first(Op::max, a, b); }
  auto population_count(auto value) const { return like_first(Op::population_count, value); }
  auto leading_zeros(auto value) const { return like_first(Op::leading_zeros, value); }
  auto bare_fma(auto a, auto b, auto c) const { return like_first(Op::fma, a, b, c); }
  auto bare_sqrt(auto a) const { return like_first(Op::sqrt, a); }

  auto add(auto a, auto b) const { return by_rules(Op::add, a, b); }
  auto subtract(auto a, auto b) const { return by_rules(Op::subtract, a, b); }
  auto multiply(auto a, auto b) const { return by_rules(Op::multiply, a, b); }
  auto divide(auto a, auto b) const { return by_rules(Op::divide, a, b); }
  auto fma(auto a, auto b, auto c) const { return by_rules(Op::fma, a, b, c); }
  auto sqrt(auto a) const { return by_rules(Op::sqrt, a); }
  auto floor(auto a) const { return by_rules(Op::floor, a); }
  auto ceil(auto a) const { return by_rules(Op::ceil, a); }
  auto trunc(auto a) const { return by_rules(Op::trunc, a); }
  auto round_even(auto a) const { return by_rules(Op::round_even, a); }
  Recorded<bool> less(auto a, auto b) const { return {&ir_, by_rules(Op::less, a, b).value}; }
  Recorded<bool> less_equal(auto a, auto b) const { return {&ir_, by_rules(Op::less_equal, a, b).value}; }
  Recorded<bool> equal(auto a, auto b) const { return {&ir_, by_rules(Op::equal, a, b).value}; }
  auto unordered(auto a, auto b) const { return record<bool>(ir_, Op::unordered, a, b); }
  // clang-format on

 private:
  template <class A, class... Others>
  Recorded<Plain<A>> like_first(Op op, A first, Others... others) const {
    return record<Plain<A>>(ir_, op, first, others...);
  }
  template <class A, class... Others>
  Recorded<Plain<A>> by_rules(Op op, A first, Others... others) const {
    return {&ir_, float_node(op, {value_of(ir_, first), value_of(ir_, others)...})};
  }

  /// With what MODE says of denormals.
  Value float_node(Op op, std::initializer_list<Value> operands) const;
  static Node conversion(Value value, Number from, Type type, Number to);
  Value converted(Value value, Number from, Type type, Number to) const;

  Builder& ir_;
  Patterns& patterns_;
  Mode mode_;
  isa::AluFacts facts_;
  Value active_;
};

}  // namespace gcn::emu::jit
