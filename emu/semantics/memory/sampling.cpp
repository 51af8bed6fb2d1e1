#include "emu/semantics/memory/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace gcn::emu {
namespace {

/// Samplers hold coordinates and levels in fixed point, with this many steps to the unit.
constexpr double kFixedPointSteps = 256;

/// NaN counts as 0.
double bounded(double value, double lowest, double highest) {
  return std::clamp(std::isnan(value) ? 0 : value, lowest, highest);
}

int64_t floor_modulo(int64_t value, int64_t period) { return (value % period + period) % period; }

/// Nothing for the border.
std::optional<uint32_t> wrapped_index(int64_t index, int64_t size, AddressMode mode) {
  switch (mode) {
    case AddressMode::repeat: return floor_modulo(index, size);
    case AddressMode::mirror:
      return std::min(floor_modulo(index, 2 * size), floor_modulo(-1 - index, 2 * size));
    case AddressMode::clamp_to_edge: return std::clamp<int64_t>(index, 0, size - 1);
    case AddressMode::mirror_once_to_edge: return std::min(std::max(index, -1 - index), size - 1);
    case AddressMode::mirror_once_to_half_border:
    case AddressMode::mirror_once_to_border: index = std::max(index, -1 - index); break;
    default: break;
  }
  if (index < 0 || index >= size) return std::nullopt;
  return index;
}

/// A normalised coordinate in texels. OpenCL defines this in single precision, and only then does the nearest
/// float to a texel's centre give its neighbours no weight.
float in_texels(float coordinate, uint32_t size, AddressMode mode) {
  if (mode == AddressMode::repeat) coordinate -= std::floor(coordinate);
  if (mode == AddressMode::mirror) coordinate -= 2 * std::nearbyint(coordinate / 2);
  return coordinate * static_cast<float>(size);
}

/// The two texels around a position on one axis, and the weight of the second.
struct AxisTaps {
  std::array<std::optional<uint32_t>, 2> index{0, 0};
  double fraction = 0;
};

AxisTaps taps_on_axis(const SamplerDescriptor& sampler, const SamplePoint& point, unsigned axis,
                      uint32_t size, TexelFilter filter) {
  constexpr double kFarAway = 0x1p48;
  const AddressMode mode = sampler.address_modes[axis];
  const float coordinate = point.position[axis];
  const float texels = sampler.unnormalized ? coordinate : in_texels(coordinate, size, mode);
  double position = bounded(texels, -kFarAway, kFarAway) + point.offset[axis];
  // The half-border modes stop at the image's edge, where a linear filter takes half of the border.
  if (mode == AddressMode::clamp_to_half_border || mode == AddressMode::mirror_once_to_half_border) {
    const double last = filter == TexelFilter::linear ? size : size - 0.5;
    position =
        std::clamp(mode == AddressMode::clamp_to_half_border ? position : std::fabs(position), 0.0, last);
  }
  if (filter == TexelFilter::linear) {
    position -= 0.5;
  } else if (!sampler.truncate) {
    position += 0.5 / kFixedPointSteps;
  }
  const auto first = static_cast<int64_t>(std::floor(position));
  return {{wrapped_index(first, size, mode), wrapped_index(first + 1, size, mode)},
          filter == TexelFilter::linear ? position - static_cast<double>(first) : 0};
}

using AxisFilters = std::array<TexelFilter, 3>;
constexpr AxisFilters kAllLinear{TexelFilter::linear, TexelFilter::linear, TexelFilter::linear};

AxisFilters filters_at(double lod, const SamplerDescriptor& sampler) {
  const TexelFilter planar = lod > 0 ? sampler.min_filter : sampler.mag_filter;
  if (sampler.depth_filter == MipFilter::none) return {planar, planar, planar};
  return {planar, planar,
          sampler.depth_filter == MipFilter::nearest ? TexelFilter::nearest : TexelFilter::linear};
}

/// The texels around a position in one level. Bit n of a corner's number picks the second on axis n.
class Corners {
 public:
  Corners(const TexelLayout& layout, const SamplerDescriptor& sampler, const SamplePoint& point,
          uint32_t level, const AxisFilters& filters)
      : level_(level) {
    const TexelIndex extent = layout.extent(level);
    for (unsigned axis = 0; axis < layout.dimensions(); ++axis) {
      axes_[axis] = taps_on_axis(sampler, point, axis, extent[axis], filters[axis]);
    }
    if (layout.has_layers()) {
      axes_[2].index[0] = static_cast<uint32_t>(std::nearbyint(bounded(point.layer, 0, extent[2] - 1)));
    }
  }

  Tap tap(unsigned corner, double weight) const {
    Tap result{{}, level_, false, weight};
    for (unsigned axis = 0; axis < 3; ++axis) {
      const unsigned side = corner >> axis & 1;
      const std::optional<uint32_t>& index = axes_[axis].index[side];
      result.texel[axis] = index.value_or(0);
      result.on_border |= !index;
      result.weight *= side != 0 ? axes_[axis].fraction : 1 - axes_[axis].fraction;
    }
    return result;
  }

 private:
  uint32_t level_;
  std::array<AxisTaps, 3> axes_;
};

double clamped_lod(const TexelLayout& layout, const SamplerDescriptor& sampler, const SamplePoint& point) {
  const double lowest = std::max(sampler.min_lod / kFixedPointSteps, layout.min_lod());
  return bounded(point.level + sampler.lod_bias / kFixedPointSteps, lowest,
                 std::max(sampler.max_lod / kFixedPointSteps, lowest));
}

/// With a fraction where two levels are blended.
double level_for(const TexelLayout& layout, MipFilter filter, double lod) {
  if (filter == MipFilter::none) return 0;
  return std::min<double>(filter == MipFilter::nearest ? std::floor(lod + 0.5) : lod, layout.levels() - 1);
}

MipFilter without_blending(MipFilter filter) { return std::min(filter, MipFilter::nearest); }

}  // namespace

Footprint sample_footprint(const TexelLayout& layout, const SamplerDescriptor& sampler,
                           const SamplePoint& point, bool may_filter) {
  const double lod = clamped_lod(layout, sampler, point);
  const AxisFilters filters = may_filter ? filters_at(lod, sampler) : AxisFilters{};
  const double level =
      level_for(layout, may_filter ? sampler.mip_filter : without_blending(sampler.mip_filter), lod);
  Footprint footprint;
  const auto add_level = [&](uint32_t number, double weight) {
    const Corners corners(layout, sampler, point, number, filters);
    for (unsigned corner = 0; corner < 1U << layout.dimensions(); ++corner) {
      const Tap tap = corners.tap(corner, weight);
      if (tap.weight != 0) footprint.taps[footprint.count++] = tap;
    }
  };
  const auto first = static_cast<uint32_t>(level);
  add_level(first, 1 - (level - first));
  if (level != first) add_level(first + 1, level - first);
  return footprint;
}

Footprint gather_footprint(const TexelLayout& layout, const SamplerDescriptor& sampler,
                           const SamplePoint& point) {
  const double level =
      level_for(layout, without_blending(sampler.mip_filter), clamped_lod(layout, sampler, point));
  const Corners corners(layout, sampler, point, static_cast<uint32_t>(level), kAllLinear);
  Footprint footprint;
  for (const unsigned corner : {2, 3, 1, 0}) footprint.taps[footprint.count++] = corners.tap(corner, 1);
  return footprint;
}

}  // namespace gcn::emu
