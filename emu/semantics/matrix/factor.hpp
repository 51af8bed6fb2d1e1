// A or B of a matrix instruction: from its registers to numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "emu/semantics/matrix/sums.hpp"
#include "emu/semantics/wide_operand.hpp"

namespace gcn::emu::matrix {

/// The most rows of B, in all blocks together.
inline constexpr unsigned kMostDepth = 128;

/// By block and k, and then by row of A or column of B.
struct FactorValues {
  std::array<Row, kMostDepth> values;
  std::array<Row, kMostDepth> weights;
};

class Factor {
 public:
  /// `slot` is src0 for A, and src1 for B.
  Factor(const isa::Instruction& instruction, isa::Slot slot, const StepSettings& settings, bool negates);

  /// Stored elements in each row of A, or rows of B.
  unsigned depth() const { return depth_; }
  isa::Element element() const { return element_; }
  /// With the scales applied. Denormals become 0 if it `flushes`.
  void read(const Wave& wave, bool flushes, FactorValues& out) const;

 private:
  struct Place {
    uint8_t lane;
    uint8_t element;
  };

  template <class Decode>
  void read_with(const Wave& wave, FactorValues& out, Decode decode) const;
  void apply_scales(const Wave& wave, FactorValues& out) const;

  isa::Element element_;
  unsigned size_;
  unsigned depth_;
  bool negates_;
  WideSource source_;
  /// In the order of FactorValues.
  std::vector<Place> places_;
  /// The value of each code, for floats of up to 16 bits.
  std::span<const float> table_;
  double lowest_normal_ = kLowestNormalSingle;
  std::optional<WideSource> scales_;
  unsigned scale_byte_ = 0;
};

}  // namespace gcn::emu::matrix
