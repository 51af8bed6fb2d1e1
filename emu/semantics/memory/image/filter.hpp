// Makes each lane's colour from the texels of its taps.
#pragma once

#include "emu/semantics/memory/format.hpp"
#include "emu/semantics/memory/image/footprint.hpp"

namespace gcn::emu {

class Filter {
 public:
  /// The result is made in `colors`.
  Filter(Reduction reduction, HostSimd simd, Colors& colors)
      : reduction_(reduction), simd_(simd), colors_(colors) {}

  /// Where the texels of the next tap go, before `add`. The first tap's need no copy then.
  Colors& next_texels() { return has_one_ == 0 ? colors_ : texels_; }
  void add(const Tap& tap);
  /// After the last tap. A lane that had only one gets its bits unchanged.
  void finish();

 private:
  void accumulate(const Colors& texels, const PerLane<double>& weights);
  void choose(LaneMask lanes);

  Reduction reduction_;
  HostSimd simd_;
  /// The lanes that have had at least one tap, and at least two.
  LaneMask has_one_ = 0;
  LaneMask has_two_ = 0;
  bool has_sums_ = false;
  /// The first texel, or the least or the greatest so far.
  Colors& colors_;
  Colors texels_;
  std::array<PerLane<double>, 4> sums_;
};

/// Turns each texel into 1 or 0, by how its first component compares with the lane's reference.
void compare_depths(const Lanes& references, DepthCompare compare, Colors& texels);

}  // namespace gcn::emu
