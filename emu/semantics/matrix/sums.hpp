// How the matrix unit adds a group of products to one element of the result: the order and the roundings of
// each chip. docs/cdna.md has the rules in words. None has a branch, so that a loop over a row's columns
// vectorises.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "emu/semantics/matrix/strip.hpp"

namespace gcn::emu::matrix {

/// `Count` elements in a row of A, and those in a column of B that they meet.
template <class Real, unsigned Count>
struct Terms {
  const Strip<Real>* a;
  size_t row;
  const Strip<Real>* b;
  size_t column;

  Real left(unsigned k) const { return a[k].values[row]; }
  Real right(unsigned k) const { return b[k].values[column]; }
  Real product(unsigned k) const { return left(k) * right(k); }
  int32_t exponent(unsigned k) const { return a[k].exponents[row] + b[k].exponents[column]; }
};

/// One fused multiply-add for each term.
template <class Real, unsigned Count>
Real add_fused(const Terms<Real, Count>& terms, Real sum) {
#pragma GCC unroll 16
  for (unsigned k = 0; k < Count; ++k) sum = std::fma(terms.left(k), terms.right(k), sum);
  return sum;
}

/// Adds `x` to `sum`, and gives what the rounding lost.
inline double add_with_error(double& sum, double x) {
  const double before = sum;
  sum += x;
  const double added = sum - before;
  return (before - (sum - added)) + (x - added);
}

/// gfx908: all the terms and the sum so far, rounded once.
template <unsigned Count>
float add_exactly(const Terms<float, Count>& terms, float addend) {
  double rough = addend, errors = 0;
#pragma GCC unroll 16
  for (unsigned k = 0; k < Count; ++k)
    errors += add_with_error(rough, double{terms.left(k)} * terms.right(k));
  double sum = rough;
  const double rest = add_with_error(sum, errors);
  // Rounded to odd, the sum cannot be mistaken for a tie.
  const auto bits = std::bit_cast<uint64_t>(sum);
  const auto odd = std::bit_cast<double>((bits - ((bits ^ std::bit_cast<uint64_t>(rest)) >> 63)) | 1);
  return static_cast<float>(!is_finite(rough) ? rough : rest == 0 ? sum : odd);
}

/// gfx90a: two or four terms in a tree, with each result rounded to f32 and flushed.
template <unsigned Count>
float add_pairwise(const Terms<float, Count>& terms, float addend) {
  const auto add = [](float x, float y) { return flushed(x) + flushed(y); };
  float products = add(terms.product(0), terms.product(1));
  if constexpr (Count == 4) products = add(products, add(terms.product(2), terms.product(3)));
  return flushed(add(addend, products));
}

/// Toward zero. Only doubles may be other than finite.
inline int32_t whole_part(float x) { return static_cast<int32_t>(x); }
inline double whole_part(double x) { return std::trunc(x); }

/// Products that were cut to the grid of the largest, and added.
struct AlignedSum {
  /// Of 2^(exponent - 24). Not finite if a product is not.
  double units;
  /// Of the largest product.
  int32_t exponent;

  /// Rounded down, in the units that go with another exponent.
  double in_units_for(int32_t other) const {
    return std::floor(units * power_of_two<double>(exponent - other));
  }
};

/// Takes every `Stride`th term.
template <unsigned First, unsigned Stride, class Real, unsigned Count>
AlignedSum align_products(const Terms<Real, Count>& terms) {
  constexpr int32_t kBelowAnyProduct = -400;
  int32_t exponent = kBelowAnyProduct;
#pragma GCC unroll 16
  for (unsigned k = First; k < Count; k += Stride) exponent = std::max(exponent, terms.exponent(k));
  constexpr int32_t kLowest = std::is_same_v<Real, float> ? -2 * kFarthestTameExponent : kBelowAnyProduct;
  const Real to_units = power_of_two<Real>(24 - std::max(exponent, kLowest));
  decltype(whole_part(to_units)) units = 0;
#pragma GCC unroll 16
  for (unsigned k = First; k < Count; k += Stride) units += whole_part(terms.product(k) * to_units);
  if constexpr (std::is_same_v<Real, double>) {
    double specials = 0;
#pragma GCC unroll 16
    for (unsigned k = First; k < Count; k += Stride)
      specials += terms.product(k) * 0x1p896 * 0x1p-64;  // Overflows from 2^128 on.
    units = is_finite(specials) ? units : specials;
  }
  return {static_cast<double>(units), exponent};
}

inline double round_down_to_32_bits(double x) {
  constexpr uint64_t kDropped = (uint64_t{1} << 21) - 1;
  const auto bits = std::bit_cast<uint64_t>(x);
  return std::bit_cast<double>((bits + (-(bits >> 63) & kDropped)) & ~kDropped);
}

/// Groups of 16, which are of elements of 8 bits and fewer, go through two adders, for even and odd k.
constexpr bool has_two_adders(unsigned count) { return count == 16; }

/// gfx942, as measured on an MI300X: first the products alone. `Real` may be float if the factors are tame.
template <class Real, unsigned Count>
AlignedSum sum_aligned(const Terms<Real, Count>& terms) {
  if constexpr (has_two_adders(Count)) {
    const AlignedSum even = align_products<0, 2>(terms), odd = align_products<1, 2>(terms);
    const int32_t higher = std::max(even.exponent, odd.exponent);
    return {even.in_units_for(higher) + odd.in_units_for(higher), higher};
  } else {
    return align_products<0, 1>(terms);
  }
}

/// And then the sum so far. What is not finite comes through as in any addition.
template <unsigned Count>
float add_aligned(AlignedSum products, float given) {
  const int32_t own = std::max(exponent_of(given), kLowestSingleExponent),
                highest = std::max(products.exponent, own);
  const uint32_t kept_bits =
      has_two_adders(Count) && own < std::min(highest - 25, kSpecialExponent) ? 0 : UINT32_MAX;
  const double addend = std::bit_cast<float>(std::bit_cast<uint32_t>(given) & kept_bits);
  // In units of 2^(highest - 24), of which the products keep 256ths.
  const double total =
      products.in_units_for(highest - 8) * 0x1p-8 + std::floor(addend * power_of_two<double>(24 - highest));
  return static_cast<float>(round_down_to_32_bits(total) * power_of_two<double>(highest - 24)) + 0.0F;
}

}  // namespace gcn::emu::matrix
