// A or B of a matrix instruction: from its registers to numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "emu/semantics/matrix/strip.hpp"
#include "emu/semantics/wide_operand.hpp"

namespace gcn::emu::matrix {

class Factor {
 public:
  /// `slot` is src0 for A, and src1 for B.
  Factor(const isa::Instruction& instruction, isa::Slot slot, const StepSettings& settings, bool negates);

  /// Stored elements in each row of A, or rows of B.
  unsigned depth() const { return depth_; }
  isa::Element element() const { return element_; }

  /// The values alone, of any element but f64. Denormals become 0 if it `flushes`.
  void read(const Wave& wave, bool flushes, Strips<float>& out) const;
  /// Values and exponents, with the scales applied. False, with nothing of use in `out`, unless all are tame.
  bool read_tame(const Wave& wave, Strips<float>& out) const;
  /// The same for any values.
  void read_any(const Wave& wave, Strips<double>& out) const;
  void read_f64(const Wave& wave, Strips<double>& out) const;

 private:
  /// Where a strip begins. Its elements lie at the same bit of consecutive lanes.
  struct Source {
    uint16_t lane;
    uint16_t bit;
  };

  void decode(const Wave& wave, Strips<float>& out) const;
  /// Gives whether all values are tame.
  bool find_exponents(Strips<float>& strips) const;
  /// Gives whether they are too mild to make a narrow float other than tame.
  template <class Real>
  bool apply_scales(const Wave& wave, Strips<Real>& out) const;

  isa::Element element_;
  unsigned size_;
  unsigned depth_;
  bool negates_;
  HostSimd simd_;
  WideSource registers_;
  /// In the order of Strips.
  std::vector<Source> sources_;
  /// The value of each code, for floats of up to 8 bits.
  std::span<const float> table_;
  int32_t lowest_exponent_ = kLowestSingleExponent;
  std::optional<WideSource> scales_;
  unsigned scale_byte_ = 0;
};

}  // namespace gcn::emu::matrix
