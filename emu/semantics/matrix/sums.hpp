// How the matrix unit adds products to a row of the result: the order and the roundings of each chip.
// docs/cdna.md has the rules in words. The loops run over a row's columns, so that they vectorise.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

namespace gcn::emu::matrix {

inline constexpr unsigned kMostColumns = 32;

/// A double holds every element exactly, and every product but those of f64.
using Row = std::array<double, kMostColumns>;

/// One element of A, and the row of B that it meets. A weight is 2 to the power of a number's exponent, which
/// is at least the lowest normal one of its format; and 0 for a number that is 0 or not finite.
struct Term {
  double a;
  double a_weight;
  const Row* b;
  const Row* b_weights;
};
using Terms = std::span<const Term>;

/// The power of two at or below a magnitude.
inline double leading_power(double x) {
  constexpr uint64_t kExponentField = 0x7ff0'0000'0000'0000;
  return std::bit_cast<double>(std::bit_cast<uint64_t>(x) & kExponentField);
}

inline bool is_finite_sum(double x) { return std::fabs(x) <= std::numeric_limits<double>::max(); }

inline double weight_of(double x, double lowest) {
  return x != 0 && is_finite_sum(x) ? std::max(leading_power(x), lowest) : 0;
}

inline double to_single(double x) { return static_cast<float>(x); }
inline double zero_below(double x, double limit) { return std::fabs(x) < limit ? std::copysign(0.0, x) : x; }
/// The grid is a power of two.
inline double round_down(double x, double grid) { return std::floor(x / grid) * grid; }

inline constexpr double kLowestNormalSingle = 0x1p-126;

/// One fused multiply-add for each term. Results below `smallest` are flushed.
template <class Float>
void add_fused(Terms terms, unsigned columns, double smallest, Row& __restrict sums) {
  for (const Term& term : terms) {
    for (unsigned j = 0; j < columns; ++j) {
      sums[j] = zero_below(
          std::fma(static_cast<Float>(term.a), static_cast<Float>((*term.b)[j]), static_cast<Float>(sums[j])),
          smallest);
    }
  }
}

/// Adds `x` to `sum`, and gives what the rounding lost.
inline double add_with_error(double& sum, double x) {
  const double before = sum;
  sum += x;
  const double added = sum - before;
  return (before - (sum - added)) + (x - added);
}

/// gfx908: all the terms and the sum so far, rounded once.
inline void add_exactly(Terms terms, unsigned columns, Row& __restrict sums) {
  Row errors{};
  for (const Term& term : terms) {
    for (unsigned j = 0; j < columns; ++j) errors[j] += add_with_error(sums[j], term.a * (*term.b)[j]);
  }
  for (unsigned j = 0; j < columns; ++j) {
    double sum = sums[j];
    const double rest = add_with_error(sum, errors[j]);
    // Rounded to odd, the sum cannot be mistaken for a tie.
    const auto bits = std::bit_cast<uint64_t>(sum);
    const uint64_t odd = (bits - ((rest < 0) != (sum < 0) ? 1 : 0)) | 1;
    sums[j] = to_single(!is_finite_sum(sums[j]) ? sums[j] : rest == 0 ? sum : std::bit_cast<double>(odd));
  }
}

/// gfx90a: two or four terms in a tree, with each result rounded to f32 and flushed.
inline void add_pairwise(Terms terms, unsigned columns, Row& __restrict sums) {
  const auto rounded = [](double x) { return zero_below(to_single(x), kLowestNormalSingle); };
  const auto pair = [&](size_t first, unsigned j) {
    return rounded(rounded(terms[first].a * (*terms[first].b)[j]) +
                   rounded(terms[first + 1].a * (*terms[first + 1].b)[j]));
  };
  Row products;
  for (unsigned j = 0; j < columns; ++j) products[j] = pair(0, j);
  if (terms.size() == 4) {
    for (unsigned j = 0; j < columns; ++j) products[j] = rounded(products[j] + pair(2, j));
  }
  for (unsigned j = 0; j < columns; ++j) sums[j] = rounded(rounded(sums[j]) + products[j]);
}

/// Products that were cut to the grid of the largest, and added.
struct AlignedSum {
  Row sums;
  /// Of the largest product.
  Row weights;
};

/// Takes every `stride`th term. Adds those products that are not finite to `specials`.
inline void align_products(Terms terms, size_t stride, unsigned columns, AlignedSum& __restrict out,
                           Row& __restrict specials) {
  constexpr double kLighterThanAnyProduct = 0x1p-800;
  out.sums = {};
  out.weights.fill(kLighterThanAnyProduct);
  for (size_t k = 0; k < terms.size(); k += stride) {
    const Term term = terms[k];
    for (unsigned j = 0; j < columns; ++j)
      out.weights[j] = std::max(out.weights[j], term.a_weight * (*term.b_weights)[j]);
  }
  Row to_units;
  for (unsigned j = 0; j < columns; ++j) to_units[j] = 0x1p24 / out.weights[j];
  for (size_t k = 0; k < terms.size(); k += stride) {
    const Term term = terms[k];
    for (unsigned j = 0; j < columns; ++j) {
      const double product = term.a * (*term.b)[j];
      out.sums[j] += std::trunc(product * to_units[j]);
      specials[j] += product * 0x1p896 * 0x1p-64;  // From 2^128 on, this overflows.
    }
  }
  for (unsigned j = 0; j < columns; ++j) out.sums[j] *= out.weights[j] * 0x1p-24;
}

/// gfx942, as measured on an MI300X. Elements of 8 bits and fewer go through two adders, for even and odd k.
inline void add_aligned(Terms terms, unsigned columns, bool has_two_adders, Row& __restrict sums) {
  Row specials = sums;
  AlignedSum products;
  align_products(terms, has_two_adders ? 2 : 1, columns, products, specials);
  if (has_two_adders) {
    AlignedSum odd;
    align_products(terms.subspan(1), 2, columns, odd, specials);
    for (unsigned j = 0; j < columns; ++j) {
      products.weights[j] = std::max(products.weights[j], odd.weights[j]);
      const double grid = products.weights[j] * 0x1p-24;
      products.sums[j] = round_down(products.sums[j], grid) + round_down(odd.sums[j], grid);
    }
  }
  const double lightest_addend = has_two_adders ? 0x1p-25 : 0;
  for (unsigned j = 0; j < columns; ++j) {
    const double addend_weight = std::max(leading_power(sums[j]), kLowestNormalSingle);
    const double weight = std::max(products.weights[j], addend_weight);
    const double addend =
        addend_weight < weight * lightest_addend ? 0 : round_down(sums[j], weight * 0x1p-24);
    const double total = round_down(products.sums[j], weight * 0x1p-32) + addend;
    const double kept = round_down(total, std::max(leading_power(total), weight * 0x1p-32) * 0x1p-31);
    sums[j] = is_finite_sum(specials[j]) ? to_single(kept) + 0.0 : specials[j];
  }
}

}  // namespace gcn::emu::matrix
