// The primitives that ALU operations are made of.
//
// A generic operation is a function of one lane, `[](auto& m, auto a, auto b) { ... }`. The interpreter calls
// it with an Arithmetic and plain numbers. A recorder calls it with a class that has the same methods, and
// with values that name their plain type as `Plain`. So that both work, an operation uses only:
//   - the methods of `m`, where any operand may also be a plain constant of exactly the right type;
//   - `+ - * & | ^ ~` and comparisons on integers (signed ones must not overflow), and `! & |` on bools;
//   - bare `+ - * /` and `bare_*` on floats, which skip the rules below, where no NaN or denormal can reach
//     the result.
// It never branches on a value. It may branch on the mode and the facts of the chip.
//
// The rules for floats are also those of x86, so that compiled code can use its instructions as they are:
//   - A NaN result is the first NaN operand, quieted; with no such operand it is the negative quiet NaN.
//   - Flushing keeps the sign. A result is flushed if it is tiny after rounding with unbounded exponent.
//   - Rounding is the host's, which the caller sets.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "emu/semantics/lane/float_format.hpp"
#include "emu/state/mode.hpp"
#include "isa/codec/target.hpp"

namespace gcn::emu::lane {

class Arithmetic {
 public:
  Arithmetic(Mode mode, isa::AluFacts facts, uint32_t lane = 0) : mode_(mode), facts_(facts), lane_(lane) {}

  Mode mode() const { return mode_; }
  isa::AluFacts facts() const { return facts_; }
  uint32_t lane() const { return lane_; }
  /// The same, but for the denormal settings, which `mode` replaces.
  Arithmetic with_mode(Mode mode) const { return {mode, facts_, lane_}; }

  template <class T>
  T select(bool condition, T if_true, T if_false) const {
    return condition ? if_true : if_false;
  }

  /// Gives `general`, and promises that `quick` has the same bits wherever `is_usual` holds. Compiled code
  /// computes `general` only when it meets a lane that is not usual.
  template <class T>
  T shortcut(bool /*is_usual*/, T /*quick*/, T general) const {
    return general;
  }

  /// Only for the first two operands of a shortcut: a case that it covers at some cost. Compiled code takes
  /// that for false until it meets a lane that is not usual.
  bool rare_case(bool condition) const { return condition; }

  /// Between types of one size.
  template <class To, class From>
  To reinterpret(From value) const {
    return std::bit_cast<To>(value);
  }

  /// Between integers; from int32_t to a float; from a float to int32_t, truncating, which is valid only in
  /// range; and between float and double, by the rules.
  template <class To, class From>
  To convert(From value) const {
    if constexpr (std::is_floating_point_v<To> && std::is_floating_point_v<From>) {
      return change_precision<To>(flushed_input(value));
    } else {
      return static_cast<To>(value);
    }
  }

  // Integers. Shift counts are taken modulo the width; a signed value shifts right arithmetically.

  template <class T>
  T shift_left(T value, uint32_t count) const {
    return value << (count % kWidth<T>);
  }
  template <class T>
  T shift_right(T value, uint32_t count) const {
    return value >> (count % kWidth<T>);
  }
  template <class T>
  T min(T a, T b) const {
    return b < a ? b : a;
  }
  template <class T>
  T max(T a, T b) const {
    return a < b ? b : a;
  }
  uint64_t multiply_wide(uint32_t a, uint32_t b) const { return uint64_t{a} * b; }
  int64_t multiply_wide(int32_t a, int32_t b) const { return int64_t{a} * b; }
  template <class T>
  T multiply_high(T a, T b) const {
    return static_cast<T>(multiply_wide(a, b) >> 32);
  }
  uint32_t population_count(uint32_t value) const { return std::popcount(value); }
  /// 32 for zero.
  uint32_t leading_zeros(uint32_t value) const { return std::countl_zero(value); }

  // Floats.

  template <class F>
  F add(F a, F b) const {
    return by_rules(flushed_output(flushed_input(a) + flushed_input(b)), a, b);
  }
  template <class F>
  F subtract(F a, F b) const {
    return by_rules(flushed_output(flushed_input(a) - flushed_input(b)), a, b);
  }
  template <class F>
  F multiply(F a, F b) const {
    const F x = flushed_input(a), y = flushed_input(b);
    return by_rules(flushed_output(x * y, (x + x) * y), a, b);
  }
  template <class F>
  F divide(F a, F b) const {
    const F x = flushed_input(a), y = flushed_input(b);
    return by_rules(flushed_output(x / y, (x + x) / y), a, b);
  }
  template <class F>
  F fma(F a, F b, F c) const {
    const F x = flushed_input(a), y = flushed_input(b), z = flushed_input(c);
    return by_rules(flushed_output(std::fma(x, y, z), std::fma(x + x, y, z + z)), a, b, c);
  }
  template <class F>
  F sqrt(F a) const {
    return by_rules(std::sqrt(flushed_input(a)), a);
  }
  template <class F>
  F floor(F a) const {
    return whole_number(std::floor(flushed_input(a)), a);
  }
  template <class F>
  F ceil(F a) const {
    return whole_number(std::ceil(flushed_input(a)), a);
  }
  template <class F>
  F trunc(F a) const {
    return whole_number(std::trunc(flushed_input(a)), a);
  }
  /// Needs the host to round to nearest.
  template <class F>
  F round_even(F a) const {
    return whole_number(std::nearbyint(flushed_input(a)), a);
  }

  template <class F>
  F bare_fma(F a, F b, F c) const {
    return std::fma(a, b, c);
  }
  template <class F>
  F bare_sqrt(F a) const {
    return std::sqrt(a);
  }
  template <class To, class From>
  To bare_convert(From value) const {
    return static_cast<To>(value);
  }

  // Compares flush their operands too. All but the last are false for a NaN.

  template <class F>
  bool less(F a, F b) const {
    return flushed_input(a) < flushed_input(b);
  }
  template <class F>
  bool less_equal(F a, F b) const {
    return flushed_input(a) <= flushed_input(b);
  }
  template <class F>
  bool equal(F a, F b) const {
    return flushed_input(a) == flushed_input(b);
  }
  template <class F>
  bool unordered(F a, F b) const {
    return std::isunordered(a, b);
  }

 private:
  template <class T>
  static constexpr uint32_t kWidth = 8 * sizeof(T);
  template <class F>
  using Bits = typename FormatOf<F>::Bits;

  template <class F>
  FloatMode float_mode() const {
    return std::is_same_v<F, float> ? mode_.f32() : mode_.f64_f16();
  }

  /// The mode picks the limit, not a branch, so that one vectorised loop serves all modes.
  template <class F>
  static F zero_below(F value, F limit) {
    const Bits<F> dropped = std::fabs(value) < limit ? FormatOf<F>::kMagnitude : 0;
    return std::bit_cast<F>(std::bit_cast<Bits<F>>(value) & ~dropped);
  }
  template <class F>
  static F flush_limit(bool flush) {
    return std::bit_cast<F>(FormatOf<F>::kSmallestNormal * flush);
  }
  template <class F>
  F flushed_input(F value) const {
    return zero_below(value, flush_limit<F>(float_mode<F>().flush_inputs));
  }
  template <class F>
  F flushed_output(F exact_if_tiny) const {
    return zero_below(exact_if_tiny, flush_limit<F>(float_mode<F>().flush_outputs));
  }
  /// A tiny result can round up to the smallest normal number. Twice the result, rounded apart, shows that.
  template <class F>
  F flushed_output(F value, F doubled) const {
    const F limit = flush_limit<F>(float_mode<F>().flush_outputs);
    const F just_above = std::bit_cast<F>(std::bit_cast<Bits<F>>(limit) + 1);
    return zero_below(value, std::fabs(doubled) < limit + limit ? just_above : limit);
  }

  template <class F>
  static F first_nan() {
    return kInvalid<F>;
  }
  template <class F, class... Others>
  static F first_nan(F operand, Others... others) {
    const F later = first_nan<F>(others...);
    return std::isnan(operand) ? operand : later;
  }
  template <class F, class... Operands>
  static F by_rules(F result, Operands... operands) {
    const F nan = std::bit_cast<F>(std::bit_cast<Bits<F>>(first_nan(operands...)) | FormatOf<F>::kQuiet);
    return std::isnan(result) ? nan : result;
  }
  /// Some compilers' inline roundings lose the sign of a zero.
  template <class F>
  static F whole_number(F result, F operand) {
    return by_rules(std::copysign(result, operand), operand);
  }

  /// A NaN keeps its sign and the top of its payload, as IEEE 754 advises and x86 and Arm do.
  template <class To, class From>
  To change_precision(From value) const {
    if constexpr (sizeof(To) < sizeof(From)) {
      return flushed_output(static_cast<To>(value), static_cast<To>(value + value));
    } else {
      return value;
    }
  }

  Mode mode_;
  isa::AluFacts facts_;
  uint32_t lane_;
};

}  // namespace gcn::emu::lane
