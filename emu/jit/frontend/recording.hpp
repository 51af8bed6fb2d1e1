// Runs a generic operation (semantics/lane/primitives.hpp) on values that write down what is done to them.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

#include "emu/state/mode.hpp"
#include "isa/codec/target.hpp"

namespace gcn::emu::jit {

enum class Kind : uint8_t { boolean, u32, i32, f32, u64, i64, f64 };

constexpr bool is_wide(Kind kind) { return kind >= Kind::u64; }
constexpr bool is_signed(Kind kind) { return kind == Kind::i32 || kind == Kind::i64; }
constexpr bool is_floating(Kind kind) { return kind == Kind::f32 || kind == Kind::f64; }

template <class T>
inline constexpr Kind kKindOf = std::is_same_v<T, bool>       ? Kind::boolean
                                : std::is_floating_point_v<T> ? (sizeof(T) == 4 ? Kind::f32 : Kind::f64)
                                : std::is_signed_v<T>         ? (sizeof(T) == 4 ? Kind::i32 : Kind::i64)
                                                              : (sizeof(T) == 4 ? Kind::u32 : Kind::u64);

// clang-format off
enum class Primitive : uint8_t {
  parameter, constant, lane, select, shortcut, reinterpret, convert,
  add, subtract, multiply, bit_and, bit_or, bit_xor, bit_not, less, less_equal, equal,
  shift_left, shift_right, min, max, multiply_wide, population_count, leading_zeros,
  divide, fma, sqrt, floor, ceil, trunc, round_even, unordered,
};
// clang-format on

/// What a float primitive does with denormals: `any` where it makes no difference.
enum class Denormals : uint8_t { any, keep, flush };

/// One use of a primitive. Its operands are earlier terms.
struct Term {
  Primitive primitive = Primitive::constant;
  Kind kind = Kind::u32;
  std::array<uint16_t, 3> operands{};
  uint8_t operand_count = 0;
  Denormals inputs = Denormals::any;
  Denormals output = Denormals::any;
  uint64_t constant = 0;
};

/// An operation as a list of terms, its parameters first.
struct Recording {
  std::vector<Term> terms;
  size_t parameter_count = 0;
  std::optional<uint16_t> value;
  /// A carry, SCC, or the result of a compare.
  std::optional<uint16_t> flag;

  uint16_t append(const Term& term);
  uint16_t constant(Kind kind, uint64_t bits) { return append({.kind = kind, .constant = bits}); }
  Kind kind_of(uint16_t term) const { return terms[term].kind; }
};

template <class T>
struct Recorded {
  using Plain = T;
  Recording* recording;
  uint16_t term;
};

template <class T>
struct PlainOf {
  using Type = T;
};
template <class T>
struct PlainOf<Recorded<T>> {
  using Type = T;
};
template <class T>
using Plain = typename PlainOf<T>::Type;

template <class T>
uint16_t term_of(Recording& /*recording*/, Recorded<T> value) {
  return value.term;
}
template <class T>
uint16_t term_of(Recording& recording, T constant) {
  if constexpr (std::is_same_v<T, bool>) {
    return recording.constant(Kind::boolean, constant);
  } else {
    return recording.constant(
        kKindOf<T>, std::bit_cast<std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>(constant));
  }
}

template <class Result, class... Operands>
Recorded<Result> record(Recording& recording, Primitive primitive, Operands... operands) {
  return {
      &recording,
      recording.append({primitive, kKindOf<Result>, {term_of(recording, operands)...}, sizeof...(operands)})};
}

/// Two operands of one type, of which at least one is recorded.
template <class A, class B>
concept RecordedPair =
    std::same_as<Plain<A>, Plain<B>> && (!std::same_as<A, Plain<A>> || !std::same_as<B, Plain<B>>);

template <class Result, class A, class B>
Recorded<Result> record_pair(Primitive primitive, A a, B b) {
  if constexpr (std::is_class_v<A>) {
    return record<Result>(*a.recording, primitive, a, b);
  } else {
    return record<Result>(*b.recording, primitive, a, b);
  }
}

// clang-format off
template <class T> Recorded<T> operator~(Recorded<T> a) { return record<T>(*a.recording, Primitive::bit_not, a); }
inline Recorded<bool> operator!(Recorded<bool> a) { return ~a; }
template <class A, RecordedPair<A> B> auto operator+(A a, B b) { return record_pair<Plain<A>>(Primitive::add, a, b); }
template <class A, RecordedPair<A> B> auto operator-(A a, B b) { return record_pair<Plain<A>>(Primitive::subtract, a, b); }
template <class A, RecordedPair<A> B> auto operator*(A a, B b) { return record_pair<Plain<A>>(Primitive::multiply, a, b); }
template <class A, RecordedPair<A> B> auto operator/(A a, B b) { return record_pair<Plain<A>>(Primitive::divide, a, b); }
template <class A, RecordedPair<A> B> auto operator&(A a, B b) { return record_pair<Plain<A>>(Primitive::bit_and, a, b); }
template <class A, RecordedPair<A> B> auto operator|(A a, B b) { return record_pair<Plain<A>>(Primitive::bit_or, a, b); }
template <class A, RecordedPair<A> B> auto operator^(A a, B b) { return record_pair<Plain<A>>(Primitive::bit_xor, a, b); }
template <class A, RecordedPair<A> B> auto operator<(A a, B b) { return record_pair<bool>(Primitive::less, a, b); }
template <class A, RecordedPair<A> B> auto operator==(A a, B b) { return record_pair<bool>(Primitive::equal, a, b); }
template <class A, RecordedPair<A> B> auto operator>(A a, B b) { return b < a; }
template <class A, RecordedPair<A> B> auto operator<=(A a, B b) { return !(b < a); }
template <class A, RecordedPair<A> B> auto operator>=(A a, B b) { return !(a < b); }
template <class A, RecordedPair<A> B> auto operator!=(A a, B b) { return !record_pair<bool>(Primitive::equal, a, b); }
// clang-format on

/// The recording twin of lane::Arithmetic.
class Recorder {
 public:
  Recorder(Recording& recording, Mode mode, isa::AluFacts facts)
      : recording_(recording), mode_(mode), facts_(facts) {}

  Mode mode() const { return mode_; }
  isa::AluFacts facts() const { return facts_; }
  Recorder with_mode(Mode mode) const { return {recording_, mode, facts_}; }
  Recorded<uint32_t> lane() const { return record<uint32_t>(recording_, Primitive::lane); }

  template <class To>
  Recorded<To> reinterpret(auto value) const {
    return record<To>(recording_, Primitive::reinterpret, value);
  }

  template <class To, class From>
  Recorded<To> convert(From value) const {
    const Recorded<To> result = record<To>(recording_, Primitive::convert, value);
    // Every f32 is a normal f64, and every denormal f64 rounds to an f32 zero.
    if (std::is_same_v<Plain<From>, float> && std::is_same_v<To, double>) {
      recording_.terms.back().inputs = denormals(mode_.f32().flush_inputs);
    } else if (std::is_same_v<Plain<From>, double> && std::is_same_v<To, float>) {
      recording_.terms.back().output = denormals(mode_.f32().flush_outputs);
    }
    return result;
  }

  template <class A>
  auto multiply_wide(A a, auto b) const {
    using Wide = std::conditional_t<std::is_signed_v<Plain<A>>, int64_t, uint64_t>;
    return record<Wide>(recording_, Primitive::multiply_wide, a, b);
  }
  template <class A>
  auto multiply_high(A a, auto b) const {
    return convert<Plain<A>>(shift_right(multiply_wide(a, b), 32U));
  }

  // clang-format off
  template <class A> auto select(auto condition, A a, auto b) const {
    return record<Plain<A>>(recording_, Primitive::select, condition, a, b);
  }
  template <class A> A shortcut(auto is_usual, auto quick, A general) const {
    return record<Plain<A>>(recording_, Primitive::shortcut, is_usual, quick, general);
  }
  auto shift_left(auto value, auto count) const { return like_first(Primitive::shift_left, value, count); }
  auto shift_right(auto value, auto count) const { return like_first(Primitive::shift_right, value, count); }
  auto min(auto a, auto b) const { return like_first(Primitive::min, a, b); }
  auto max(auto a, auto b) const { return like_first(Primitive::max, a, b); }
  auto population_count(auto value) const { return like_first(Primitive::population_count, value); }
  auto leading_zeros(auto value) const { return like_first(Primitive::leading_zeros, value); }

  auto add(auto a, auto b) const { return flushing_output(flushing_inputs(Primitive::add, a, b)); }
  auto subtract(auto a, auto b) const { return flushing_output(flushing_inputs(Primitive::subtract, a, b)); }
  auto multiply(auto a, auto b) const { return flushing_output(flushing_inputs(Primitive::multiply, a, b)); }
  auto divide(auto a, auto b) const { return flushing_output(flushing_inputs(Primitive::divide, a, b)); }
  auto fma(auto a, auto b, auto c) const { return flushing_output(flushing_inputs(Primitive::fma, a, b, c)); }
  auto sqrt(auto a) const { return flushing_inputs(Primitive::sqrt, a); }
  auto floor(auto a) const { return flushing_inputs(Primitive::floor, a); }
  auto ceil(auto a) const { return flushing_inputs(Primitive::ceil, a); }
  auto trunc(auto a) const { return flushing_inputs(Primitive::trunc, a); }
  auto round_even(auto a) const { return flushing_inputs(Primitive::round_even, a); }
  auto less(auto a, auto b) const { return compare(Primitive::less, a, b); }
  auto less_equal(auto a, auto b) const { return compare(Primitive::less_equal, a, b); }
  auto equal(auto a, auto b) const { return compare(Primitive::equal, a, b); }
  auto unordered(auto a, auto b) const { return record<bool>(recording_, Primitive::unordered, a, b); }
  // clang-format on

 private:
  static Denormals denormals(bool flush) { return flush ? Denormals::flush : Denormals::keep; }

  template <class F>
  FloatMode float_mode() const {
    return std::is_same_v<F, float> ? mode_.f32() : mode_.f64_f16();
  }

  template <class A, class... Others>
  Recorded<Plain<A>> like_first(Primitive primitive, A first, Others... others) const {
    return record<Plain<A>>(recording_, primitive, first, others...);
  }

  template <class A, class... Others>
  Recorded<Plain<A>> flushing_inputs(Primitive primitive, A first, Others... others) const {
    const Recorded<Plain<A>> result = like_first(primitive, first, others...);
    recording_.terms.back().inputs = denormals(float_mode<Plain<A>>().flush_inputs);
    return result;
  }

  template <class F>
  Recorded<F> flushing_output(Recorded<F> result) const {
    recording_.terms[result.term].output = denormals(float_mode<F>().flush_outputs);
    return result;
  }

  Recorded<bool> compare(Primitive primitive, auto a, auto b) const {
    const uint16_t term = flushing_inputs(primitive, a, b).term;
    recording_.terms[term].kind = Kind::boolean;
    return {&recording_, term};
  }

  Recording& recording_;
  Mode mode_;
  isa::AluFacts facts_;
};

}  // namespace gcn::emu::jit
