// IEEE 754 as the host computes it, for f16, f32 and f64 held as bits.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "tests/emu/semantics/proof/engines.hpp"

namespace gcn::test {

struct IeeeFormat {
  int mantissa_bits;
  int exponent_bits;

  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  uint64_t sign() const { return uint64_t{1} << (mantissa_bits + exponent_bits); }
  uint64_t smallest_normal() const { return uint64_t{1} << mantissa_bits; }
  uint64_t infinity() const { return sign() - smallest_normal(); }
  uint64_t magnitude(uint64_t bits) const { return bits & (sign() - 1); }
  bool is_nan(uint64_t bits) const { return magnitude(bits) > infinity(); }
  bool are_alike(uint64_t a, uint64_t b) const { return a == b || (is_nan(a) && is_nan(b)); }
  uint64_t flushed(uint64_t bits) const { return magnitude(bits) < smallest_normal() ? bits & sign() : bits; }
  bool operator==(const IeeeFormat&) const = default;

  double value(uint64_t bits) const;
  /// Rounds as the host is set to.
  uint64_t bits(long double number) const;
  /// The distance from `exact`, in units of the last place.
  long double error_of(uint64_t approximation, long double exact) const;

  /// Zeros, infinities, NaNs, and both sides of each boundary, with both signs.
  std::vector<uint64_t> edges() const;
  /// Any exponent. Runs of equal bits in the mantissa make ties and near ties common.
  uint64_t draw(std::mt19937_64& random) const;
  /// Every pair of edges, then random triples, up to `count`. In some, the terms of a sum nearly cancel.
  std::vector<ItemInput> operands(size_t count) const;
};

inline constexpr IeeeFormat kF16{10, 5};
inline constexpr IeeeFormat kF32{23, 8};
inline constexpr IeeeFormat kF64{52, 11};

/// Assembly for an ItemKernel. `body` finds a, b and c in v[2:3], v[4:5] and v[6:7], and hands v[8:9] over
/// with `store_result`.
ItemKernel assembly_kernel(const std::string& target, const std::string& body, unsigned results_each);

}  // namespace gcn::test
