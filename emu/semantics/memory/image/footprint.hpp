// Which texels a sampler reads for each lane's position, and how much each counts.
#pragma once

#include <array>
#include <cstdint>

#include "emu/semantics/memory/descriptors.hpp"
#include "emu/semantics/memory/image/texel_layout.hpp"
#include "emu/semantics/wave_wide.hpp"

namespace gcn::emu {

/// What the lanes ask of the sampler, as the bits of floats.
struct SamplePoints {
  std::array<const Lanes*, 3> position{};
  const Lanes* layer = &kZeroLanes;
  const Lanes* level = &kZeroLanes;
  /// In texels: six signed bits in a byte for each axis. Null for none.
  const Lanes* offsets = nullptr;
};

/// One texel for each of some lanes. An index outside the image stands for the sampler's border colour.
struct Tap {
  LaneMask lanes;
  TexelIndices texels;
  uint32_t level;
  /// Bit n says that it is the second texel on axis n.
  unsigned corner;
  /// 0 in the other lanes. Null if nothing is to be blended: these lanes have no other tap, or gather.
  const PerLane<double>* weights;
};

class TapReader {
 public:
  virtual void read(const Tap& tap) = 0;

 protected:
  ~TapReader() = default;
};

/// The corners of image_gather4's four results: anticlockwise from the lower left.
inline constexpr std::array<unsigned, 4> kGatheredCorners{2, 3, 1, 0};

/// The taps of one execution. A lane has up to eight, from each of two levels.
struct Footprint {
  const TexelLayout& layout;
  const SamplerDescriptor& sampler;
  const SamplePoints& points;
  LaneMask lanes;
  HostSimd simd;

  /// Those that have any weight. Without `may_filter`, as for integers, that is the nearest one.
  void sample(bool may_filter, TapReader& reader) const;
  /// The four of a bilinear filter.
  void gather(TapReader& reader) const;
};

}  // namespace gcn::emu
