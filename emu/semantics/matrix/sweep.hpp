// Takes a rule of sums.hpp over all of D: group of products after group, and in each, tile after tile.
#pragma once

#include <vector>

#include "emu/semantics/lane/float_format.hpp"
#include "emu/semantics/matrix/layout.hpp"
#include "emu/semantics/matrix/sums.hpp"
#include "emu/semantics/wave_wide.hpp"
#include "emu/semantics/wide_operand.hpp"

namespace gcn::emu::matrix {

template <class Real>
struct Factors {
  Strips<Real> a;
  Strips<Real> b;
};

/// C and D, by element and then by lane. They are the same, or do not overlap.
template <class Sum>
struct Sums {
  const Sum* addends;
  Sum* results;
};

inline constexpr unsigned kTileRows = 4;

/// Four rows of D, as wide as a strip or else as a block, with one group of `Count` products for each
/// element.
template <class Real, class Sum, unsigned Count, unsigned Columns>
struct Tile {
  static constexpr unsigned kCount = Count;
  static constexpr unsigned kElements = kTileRows * Columns;

  const Strip<Real>* a;
  size_t first_row;
  /// For each row, since those of a sparse A meet different ones.
  std::array<const Strip<Real>*, kTileRows> b;
  size_t first_column;
  Sums<Sum> sums;
  size_t row_stride;

  /// Sets `out[element]` to `value_of(terms, element)`.
  template <class Value, class Function>
  void compute(Value* out, Function value_of) const {
    for (size_t row = 0; row < kTileRows; ++row) {
      set_each<Columns>(out + row * Columns,
                        [&](size_t j) { return value_of(terms(row, j), row * Columns + j); });
    }
  }

  /// Sets each result to `sum_of(terms, addend, element)`. Every NaN becomes the one that an invalid
  /// operation gives.
  template <class Function>
  void update(Function sum_of) const {
    using Format = std::conditional_t<std::is_same_v<Sum, float>, lane::Binary32, lane::Binary64>;
    for (size_t row = 0; row < kTileRows; ++row) {
      set_each<Columns>(sums.results + row * row_stride, [&](size_t j) {
        const Sum sum = sum_of(terms(row, j), sums.addends[row * row_stride + j], row * Columns + j);
        return std::isnan(sum) ? std::bit_cast<Sum>(Format::kInvalid) : sum;
      });
    }
  }

  Terms<Real, Count> terms(size_t row, size_t column) const {
    return {a, first_row + row, b[row], first_column + column};
  }
};

class Sweep {
 public:
  Sweep(const isa::Instruction& instruction, const StepSettings& settings);

  /// Calls `rule` with each tile. The size of a group, `count`, is one of `Counts`.
  template <unsigned... Counts, class Real, class Sum, class Rule>
  void add(unsigned count, const Wave& wave, const Factors<Real>& factors, Sums<Sum> sums, Rule rule) const {
    ((count == Counts ? add_groups<Counts>(wave, factors, sums, rule) : void()), ...);
  }

 private:
  struct TilePlace {
    /// In Sums.
    uint32_t first_result;
    /// The strips for k = 0, and the places in them.
    uint32_t a_strip;
    uint32_t first_row;
    uint32_t b_strip;
    uint32_t first_column;
    /// Of the first row, within its block.
    uint32_t row_number;
  };

  template <unsigned Count, class Real, class Sum, class Rule>
  void add_groups(const Wave& wave, const Factors<Real>& factors, Sums<Sum> sums, Rule rule) const {
    if constexpr (Count <= 4) {
      if (size_ == 4) return vectorised(simd_, [&] { add_tiles<Count, 4>(wave, factors, sums, rule); });
    }
    vectorised(simd_, [&] { add_tiles<Count, kStripWidth>(wave, factors, sums, rule); });
  }

  template <unsigned Count, unsigned Columns, class Real, class Sum, class Rule>
  void add_tiles(const Wave& wave, const Factors<Real>& factors, Sums<Sum> sums, Rule rule) const {
    const bool is_sparse = Count >= 4 && !index_places_.empty();
    // A copy, since D may replace the register.
    Lanes indices;
    if (is_sparse) indices = indices_.dword(wave, 0, indices);
    for (unsigned k = 0; k < depth_; k += Count, sums.addends = sums.results) {
      for (const TilePlace& place : tiles_) {
        Tile<Real, Sum, Count, Columns> tile{
            .a = &factors.a[place.a_strip + k],
            .first_row = place.first_row,
            .first_column = Columns == kStripWidth ? 0 : place.first_column,
            .sums = {sums.addends + place.first_result, sums.results + place.first_result},
            .row_stride = row_stride_};
        tile.b.fill(&factors.b[place.b_strip + k]);
        std::array<std::array<Strip<Real>, Count>, kTileRows> met;
        for (unsigned row = 0; is_sparse && row < kTileRows; ++row) {
          for (unsigned i = 0; i < Count; ++i) {
            met[row][i] = factors.b[place.b_strip + row_met_by(indices, place.row_number + row, k + i)];
          }
          tile.b[row] = met[row].data();
        }
        rule(tile);
      }
    }
  }

  /// The row of B for stored element `k` of a row of a sparse A.
  unsigned row_met_by(const Lanes& indices, unsigned row, unsigned k) const {
    const auto [lane, bit] = index_places_[k];
    return 4 * (k / 2) + (indices[lane + row] >> bit & 3);
  }

  HostSimd simd_;
  unsigned size_;
  /// Stored elements in each row of A.
  unsigned depth_;
  /// In Sums, from one row of a tile to the next.
  size_t row_stride_;
  std::vector<TilePlace> tiles_;
  WideSource indices_;
  /// For each stored element of row 0 of a sparse A: the lane and the bit of its index.
  std::vector<ElementPlace> index_places_;
};

}  // namespace gcn::emu::matrix
