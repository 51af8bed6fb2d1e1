#include "emu/semantics/memory/atomics.hpp"

#include <bit>
#include <cmath>
#include <limits>

namespace gcn::emu {
namespace {

template <class Word>
struct AtomicFloat {
  using Float = std::conditional_t<sizeof(Word) == 4, float, double>;
  static constexpr Word kSign = Word{1} << (8 * sizeof(Word) - 1);
  static constexpr Word kQuiet = Word{1} << (std::numeric_limits<Float>::digits - 2);
  static constexpr Word kExponent = std::bit_cast<Word>(std::numeric_limits<Float>::infinity());

  static Float value(Word bits, bool flush) {
    return std::bit_cast<Float>(flush && (bits & kExponent) == 0 ? bits & kSign : bits);
  }
  static bool is_nan(Word bits) { return (bits & ~kSign) > kExponent; }

  static Word sum(Word a, Word b, FloatMode mode) {
    if (is_nan(a)) return a | kQuiet;
    if (is_nan(b)) return b | kQuiet;
    const auto result = std::bit_cast<Word>(value(a, mode.flush_inputs) + value(b, mode.flush_inputs));
    if (is_nan(result)) return kSign | kExponent | kQuiet;
    return std::bit_cast<Word>(value(result, mode.flush_outputs));
  }

  /// -0 counts as less than +0.
  static bool less(Word a, Word b, FloatMode mode) {
    const Float x = value(a, mode.flush_inputs);
    const Float y = value(b, mode.flush_inputs);
    return x < y || (x == y && std::signbit(x) && !std::signbit(y));
  }
};

}  // namespace

template <class Word>
Word float_atomic_result(isa::Atomic atomic, Word old, Word data, Word compared, Mode mode) {
  using Rules = AtomicFloat<Word>;
  const FloatMode rules = sizeof(Word) == 4 ? mode.f32() : mode.f64_f16();
  if (atomic == isa::Atomic::fadd) return Rules::sum(old, data, rules);
  if (atomic == isa::Atomic::fcmpswap) {
    return Rules::value(old, rules.flush_inputs) == Rules::value(compared, rules.flush_inputs) ? data : old;
  }
  if (Rules::is_nan(data)) return old;
  if (Rules::is_nan(old)) return data;
  const bool wins =
      atomic == isa::Atomic::fmin ? Rules::less(data, old, rules) : Rules::less(old, data, rules);
  return wins ? data : old;
}

template uint32_t float_atomic_result(isa::Atomic, uint32_t, uint32_t, uint32_t, Mode);
template uint64_t float_atomic_result(isa::Atomic, uint64_t, uint64_t, uint64_t, Mode);

}  // namespace gcn::emu
