// Which texels a sampler reads for one position, and how much each counts.
#pragma once

#include <array>
#include <cstdint>

#include "emu/semantics/memory/descriptors.hpp"
#include "emu/semantics/memory/texel_layout.hpp"

namespace gcn::emu {

/// What one lane asks of the sampler.
struct SamplePoint {
  std::array<float, 3> position{};
  float layer = 0;
  float level = 0;
  /// In texels.
  std::array<int32_t, 3> offset{};
};

struct Tap {
  TexelIndex texel;
  uint32_t level;
  /// Outside the image, where the sampler's border colour stands in.
  bool on_border;
  double weight;
};

/// Up to eight texels, from each of two levels.
struct Footprint {
  static constexpr unsigned kMaxTaps = 16;

  std::array<Tap, kMaxTaps> taps;
  unsigned count = 0;
};

/// The taps that have any weight. Without `may_filter`, as for integers, that is the nearest one.
Footprint sample_footprint(const TexelLayout& layout, const SamplerDescriptor& sampler,
                           const SamplePoint& point, bool may_filter);

/// The four texels of a bilinear filter in the order of image_gather4: anticlockwise from the lower left.
Footprint gather_footprint(const TexelLayout& layout, const SamplerDescriptor& sampler,
                           const SamplePoint& point);

}  // namespace gcn::emu
