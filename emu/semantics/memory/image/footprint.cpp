#include "emu/semantics/memory/image/footprint.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace gcn::emu {
namespace {

// Positions are doubles throughout, which hold every index exactly and have vector instructions on all hosts.
using Reals = PerLane<double>;

/// Samplers hold coordinates and levels in fixed point, with this many steps to the unit.
constexpr double kFixedPointSteps = 256;

float real_in(const Lanes& bits, unsigned lane) { return std::bit_cast<float>(bits[lane]); }

/// NaN counts as 0.
template <class Float>
Float bounded(Float value, Float lowest, Float highest) {
  const Float number = std::isnan(value) ? 0 : value;
  return std::min(std::max(number, lowest), highest);
}

double floor_modulo(double value, double period) { return value - period * std::floor(value / period); }
double mirrored(double index) { return std::max(index, -1 - index); }

/// The texel that stands for `whole` + `step`. The border is -1 or `size`.
void wrap_indices(const Reals& whole, double step, double size, AddressMode mode, Lanes& indices) {
  const auto wrap = [&](auto rule) {
    set_lanes(indices, [&](unsigned lane) { return static_cast<int32_t>(rule(whole[lane] + step)); });
  };
  const bool has_border = mode >= AddressMode::clamp_to_half_border;
  const double lowest = has_border ? -1 : 0, highest = has_border ? size : size - 1;
  switch (mode) {
    case AddressMode::repeat: return wrap([=](double index) { return floor_modulo(index, size); });
    case AddressMode::mirror:
      return wrap([=](double index) { return mirrored(floor_modulo(index + size, 2 * size) - size); });
    case AddressMode::mirror_once_to_edge:
    case AddressMode::mirror_once_to_half_border:
    case AddressMode::mirror_once_to_border:
      return wrap([=](double index) { return std::min(mirrored(index), highest); });
    default: return wrap([=](double index) { return std::min(std::max(index, lowest), highest); });
  }
}

/// OpenCL scales a normalised coordinate in single precision, and only then does the nearest float to a
/// texel's centre give its neighbours no weight.
void to_texels(const Lanes& coordinates, const SamplerDescriptor& sampler, AddressMode mode, uint32_t size,
               PerLane<float>& texels) {
  const float scale = sampler.unnormalized ? 1 : static_cast<float>(size);
  const auto convert = [&](auto fold) {
    constexpr float kFarAway = 0x1p48F;
    set_lanes(texels, [&](unsigned lane) {
      return bounded(fold(real_in(coordinates, lane)) * scale, -kFarAway, kFarAway);
    });
  };
  if (sampler.unnormalized || mode > AddressMode::mirror) return convert([](float x) { return x; });
  if (mode == AddressMode::repeat) return convert([](float x) { return x - std::floor(x); });
  convert([](float x) { return x - 2 * std::nearbyint(x / 2); });
}

/// The two texels around each position on one axis, and the weight of the second. The nearest filter has only
/// the first.
struct AxisTaps {
  std::array<Lanes, 2> indices;
  Reals fractions;
};

void find_axis_taps(const Footprint& footprint, unsigned axis, uint32_t size, TexelFilter filter,
                    AxisTaps& taps) {
  const AddressMode mode = footprint.sampler.address_modes[axis];
  const bool is_linear = filter == TexelFilter::linear;
  PerLane<float> texels;
  to_texels(*footprint.points.position[axis], footprint.sampler, mode, size, texels);
  Reals position;
  set_lanes(position, [&](unsigned lane) { return texels[lane]; });
  if (const Lanes* offsets = footprint.points.offsets) {
    set_lanes(position, [&](unsigned lane) {
      return position[lane] + (static_cast<int32_t>((*offsets)[lane] << (26 - 8 * axis)) >> 26);
    });
  }
  // The half-border modes stop at the image's edge, where a linear filter takes half of the border.
  if (mode == AddressMode::mirror_once_to_half_border) {
    set_lanes(position, [&](unsigned lane) { return std::fabs(position[lane]); });
  }
  if (mode == AddressMode::clamp_to_half_border || mode == AddressMode::mirror_once_to_half_border) {
    const double last = is_linear ? size : size - 0.5;
    set_lanes(position, [&](unsigned lane) { return bounded(position[lane], 0.0, last); });
  }
  const double shift = is_linear ? -0.5 : footprint.sampler.truncate ? 0 : 0.5 / kFixedPointSteps;
  Reals whole;
  set_lanes(whole, [&](unsigned lane) { return std::floor(position[lane] + shift); });
  for (unsigned side = 0; side < (is_linear ? 2 : 1); ++side)
    wrap_indices(whole, side, size, mode, taps.indices[side]);
  if (is_linear)
    set_lanes(taps.fractions, [&](unsigned lane) { return position[lane] + shift - whole[lane]; });
}

/// For rows and columns, and for slices.
struct Filters {
  TexelFilter planar = TexelFilter::nearest;
  TexelFilter depth = TexelFilter::nearest;
};

Filters filters_with(TexelFilter planar, const SamplerDescriptor& sampler) {
  if (sampler.depth_filter == MipFilter::none) return {planar, planar};
  return {planar, sampler.depth_filter == MipFilter::nearest ? TexelFilter::nearest : TexelFilter::linear};
}

/// The texels around each lane's position in one level.
class Corners {
 public:
  Corners(const Footprint& footprint, uint32_t level, Filters filters)
      : simd_(footprint.simd), level_(level) {
    const TexelLayout& layout = footprint.layout;
    const Extent extent = layout.extent(level);
    for (unsigned axis = 0; axis < layout.dimensions(); ++axis) {
      const TexelFilter filter = axis < 2 ? filters.planar : filters.depth;
      vectorised(simd_, [&] { find_axis_taps(footprint, axis, extent[axis], filter, axes_[axis]); });
      first_[axis] = axes_[axis].indices.data();
      if (filter == TexelFilter::linear) linear_axes_ |= 1U << axis;
    }
    if (!layout.has_layers()) return;
    vectorised(simd_, [&] {
      set_lanes(axes_[2].indices[0], [&, last = static_cast<float>(extent[2] - 1)](unsigned lane) {
        return static_cast<int32_t>(
            std::nearbyint(bounded(real_in(*footprint.points.layer, lane), 0.0F, last)));
      });
    });
    first_[2] = axes_[2].indices.data();
  }

  Tap tap(unsigned corner, LaneMask lanes, const Reals* weights = nullptr) const {
    Tap result{lanes, first_, level_, corner, weights};
    for_each_lane(corner & linear_axes_,
                  [&](unsigned axis) { result.texels[axis] = &axes_[axis].indices[1]; });
    return result;
  }

  /// `shares` is what this level counts in each lane. Null stands for 1.
  void read_weighted(LaneMask lanes, const Reals* shares, TapReader& reader) const {
    if (linear_axes_ == 0 && shares == nullptr) return reader.read(tap(0, lanes));
    for (unsigned corner = 0; corner <= linear_axes_; ++corner) {
      if ((corner & ~linear_axes_) != 0) continue;
      Reals weights;
      const LaneMask counting = vectorised(simd_, [&] { return weigh(corner, lanes, shares, weights); });
      if (counting != 0) reader.read(tap(corner, counting, &weights));
    }
  }

 private:
  /// Gives the lanes whose weight is not 0.
  LaneMask weigh(unsigned corner, LaneMask lanes, const Reals* shares, Reals& weights) const {
    Lanes takes_part;
    spread_mask(lanes, takes_part);
    set_lanes(weights, [&](unsigned lane) { return static_cast<int32_t>(takes_part[lane] & 1); });
    if (shares != nullptr) set_lanes(weights, [&](unsigned lane) { return weights[lane] * (*shares)[lane]; });
    for_each_lane(linear_axes_, [&](unsigned axis) {
      const Reals& fractions = axes_[axis].fractions;
      if (has_lane(corner, axis))
        return set_lanes(weights, [&](unsigned lane) { return weights[lane] * fractions[lane]; });
      set_lanes(weights, [&](unsigned lane) { return weights[lane] * (1 - fractions[lane]); });
    });
    return mask_where([&](unsigned lane) { return weights[lane] != 0; });
  }

  HostSimd simd_;
  uint32_t level_;
  unsigned linear_axes_ = 0;
  TexelIndices first_{&kZeroLanes, &kZeroLanes, &kZeroLanes};
  std::array<AxisTaps, 3> axes_;
};

/// Each lane's level of detail, and what follows from it.
struct Detail {
  LaneMask minified;
  /// With a fraction where two levels are blended.
  Reals levels;
};

void find_detail(const Footprint& footprint, MipFilter filter, Detail& detail) {
  const SamplerDescriptor& sampler = footprint.sampler;
  const double lowest = std::max(sampler.min_lod / kFixedPointSteps, footprint.layout.min_lod());
  const double highest = std::max(sampler.max_lod / kFixedPointSteps, lowest),
               bias = sampler.lod_bias / kFixedPointSteps;
  const double last = filter == MipFilter::none ? 0 : footprint.layout.levels() - 1;
  Reals& lod = detail.levels;
  vectorised(footprint.simd, [&] {
    set_lanes(lod, [&](unsigned lane) {
      return bounded(real_in(*footprint.points.level, lane) + bias, lowest, highest);
    });
    detail.minified = mask_where([&](unsigned lane) { return lod[lane] > 0; });
    if (filter == MipFilter::nearest)
      set_lanes(lod, [&](unsigned lane) { return std::floor(lod[lane] + 0.5); });
    set_lanes(lod, [&](unsigned lane) { return std::min(lod[lane], last); });
  });
}

/// Calls `visit(level, lanes, shares)` for each level that counts for any of `lanes`, the finest first.
template <class Visit>
void for_each_level(const Reals& levels, LaneMask lanes, HostSimd simd, Visit visit) {
  for (uint32_t level = 0; lanes != 0; ++level) {
    const double here = level;
    Reals shares;
    LaneMask counting = 0, coarser = 0;
    vectorised(simd, [&] {
      set_lanes(shares, [&](unsigned lane) {
        return levels[lane] < here ? levels[lane] - (here - 1) : 1 - (levels[lane] - here);
      });
      counting = lanes & mask_where([&](unsigned lane) { return shares[lane] > 0; });
      coarser = mask_where([&](unsigned lane) { return levels[lane] > here; });
    });
    lanes &= coarser;
    if (counting != 0) visit(level, counting, shares);
  }
}

MipFilter without_blending(MipFilter filter) { return std::min(filter, MipFilter::nearest); }

}  // namespace

void Footprint::sample(bool may_filter, TapReader& reader) const {
  const Filters magnifying = may_filter ? filters_with(sampler.mag_filter, sampler) : Filters{};
  const Filters minifying = may_filter ? filters_with(sampler.min_filter, sampler) : Filters{};
  // Mostly the level of detail decides nothing.
  if (layout.levels() == 1 && magnifying.planar == minifying.planar) {
    return Corners(*this, 0, magnifying).read_weighted(lanes, nullptr, reader);
  }
  Detail detail;
  find_detail(*this, may_filter ? sampler.mip_filter : without_blending(sampler.mip_filter), detail);
  const auto read_levels = [&](LaneMask group, Filters filters) {
    for_each_level(detail.levels, group, simd, [&](uint32_t level, LaneMask counting, const Reals& shares) {
      Corners(*this, level, filters).read_weighted(counting, &shares, reader);
    });
  };
  read_levels(lanes & ~detail.minified, magnifying);
  read_levels(lanes & detail.minified, minifying);
}

void Footprint::gather(TapReader& reader) const {
  Detail detail;
  find_detail(*this, without_blending(sampler.mip_filter), detail);
  for_each_level(detail.levels, lanes, simd, [&](uint32_t level, LaneMask counting, const Reals& /*shares*/) {
    const Corners corners(*this, level, {TexelFilter::linear, TexelFilter::linear});
    for (const unsigned corner : kGatheredCorners) reader.read(corners.tap(corner, counting));
  });
}

}  // namespace gcn::emu
