#include "emu/semantics/memory/atomics.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "isa/support/narrow_float.hpp"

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

  static bool is_signalling(Word bits) { return is_nan(bits) && (bits & kQuiet) == 0; }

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

uint32_t narrow_sum(const NarrowFloat& format, uint32_t a, uint32_t b, FloatMode mode) {
  constexpr uint32_t kSign = 0x8000;
  const uint32_t quiet = 1U << (format.fraction_bits - 1);
  const auto flushed = [&](uint32_t bits, bool flush) {
    return flush && (bits & ~kSign) >> format.fraction_bits == 0 ? bits & kSign : bits;
  };
  const double x = format.decode(flushed(a, mode.flush_inputs));
  const double y = format.decode(flushed(b, mode.flush_inputs));
  if (std::isnan(x)) return a | quiet;
  if (std::isnan(y)) return b | quiet;
  // A double has so many more bits that rounding twice changes nothing.
  return flushed(format.encode(x + y), mode.flush_outputs);
}

uint32_t packed_sum(const NarrowFloat& format, uint32_t a, uint32_t b, FloatMode mode) {
  return narrow_sum(format, a & 0xffff, b & 0xffff, mode) | narrow_sum(format, a >> 16, b >> 16, mode) << 16;
}

}  // namespace

FloatAtomicRules float_rules_of(const Access& access, Mode mode) {
  const bool is_packed =
      access.atomic == isa::Atomic::pk_add_f16 || access.atomic == isa::Atomic::pk_add_bf16;
  const bool is_f32 = access.bytes == 4 && !is_packed;
  const bool is_on_chip = access.space == Space::lds || access.space == Space::gds;
  FloatMode denormals = is_f32 ? mode.f32() : mode.f64_f16();
  if (access.ignores_mode_in_memory && !is_on_chip)
    denormals = {.flush_inputs = is_f32, .flush_outputs = is_f32};
  if (access.bytes == 8 && access.atomic == isa::Atomic::fadd) denormals = {};
  return {denormals, access.signalling_nan_wins};
}

template <class Word>
Word float_atomic_result(isa::Atomic atomic, Word old, Word data, Word compared, FloatAtomicRules rules) {
  using Number = AtomicFloat<Word>;
  const FloatMode mode = rules.denormals;
  switch (atomic) {
    case isa::Atomic::fadd: return Number::sum(old, data, mode);
    case isa::Atomic::pk_add_f16: return packed_sum(kF16, old, data, mode);
    case isa::Atomic::pk_add_bf16: return packed_sum(kBf16, old, data, mode);
    case isa::Atomic::fcmpswap:
      return Number::value(old, mode.flush_inputs) == Number::value(compared, mode.flush_inputs) ? data : old;
    default: break;
  }
  if (rules.signalling_nan_wins && Number::is_signalling(old)) return old | Number::kQuiet;
  if (rules.signalling_nan_wins && Number::is_signalling(data)) return data | Number::kQuiet;
  if (Number::is_nan(data)) return old;
  if (Number::is_nan(old)) return data;
  const bool wins =
      atomic == isa::Atomic::fmin ? Number::less(data, old, mode) : Number::less(old, data, mode);
  return wins ? data : old;
}

template uint32_t float_atomic_result(isa::Atomic, uint32_t, uint32_t, uint32_t, FloatAtomicRules);
template uint64_t float_atomic_result(isa::Atomic, uint64_t, uint64_t, uint64_t, FloatAtomicRules);

}  // namespace gcn::emu
