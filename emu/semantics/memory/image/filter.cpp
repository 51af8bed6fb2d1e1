#include "emu/semantics/memory/image/filter.hpp"

#include <bit>
#include <cmath>

namespace gcn::emu {
namespace {

constexpr uint32_t kFilteredNan = 0xffc0'0000;

}  // namespace

void Filter::accumulate(const Colors& texels, const PerLane<double>& weights) {
  if (!has_sums_) sums_ = {};
  has_sums_ = true;
  for (unsigned i = 0; i < 4; ++i) {
    PerLane<double>& sums = sums_[i];
    set_lanes(sums, [&](unsigned lane) {
      // A lane that takes no part may hold an infinity.
      const double share = weights[lane] * std::bit_cast<float>(texels[i][lane]);
      return sums[lane] + (weights[lane] != 0 ? share : 0);
    });
  }
}

void Filter::choose(LaneMask lanes) {
  const LaneMask firsts = lanes & ~has_one_, rivals = reduction_ == Reduction::blend ? 0 : lanes & has_one_;
  if ((firsts | rivals) == 0) return;
  Lanes is_first, is_rival;
  spread_mask(firsts, is_first);
  spread_mask(rivals, is_rival);
  const float sign = reduction_ == Reduction::least ? -1 : 1;
  for (unsigned i = 0; i < 4; ++i) {
    Lanes& colors = colors_[i];
    set_lanes(colors, [&](unsigned lane) {
      const uint32_t best = colors[lane], next = texels_[i][lane];
      const float best_size = sign * std::bit_cast<float>(best),
                  next_size = sign * std::bit_cast<float>(next);
      const uint32_t wins = std::isnan(best_size) || next_size > best_size ? is_rival[lane] : 0;
      return (wins | is_first[lane]) != 0 ? next : best;
    });
  }
}

void Filter::add(const Tap& tap) {
  vectorised(simd_, [&] {
    if (reduction_ == Reduction::blend && tap.weights != nullptr) accumulate(next_texels(), *tap.weights);
    if (has_one_ != 0) choose(tap.lanes);
  });
  has_two_ |= tap.lanes & has_one_;
  has_one_ |= tap.lanes;
}

void Filter::finish() {
  if (!has_sums_) return;
  vectorised(simd_, [&] {
    Lanes blends;
    spread_mask(has_two_, blends);
    for (unsigned i = 0; i < 4; ++i) {
      Lanes& colors = colors_[i];
      const PerLane<double>& sums = sums_[i];
      set_lanes(colors, [&](unsigned lane) {
        const auto sum = static_cast<float>(sums[lane]);
        const uint32_t blended = std::isnan(sum) ? kFilteredNan : std::bit_cast<uint32_t>(sum);
        return (blended & blends[lane]) | (colors[lane] & ~blends[lane]);
      });
    }
  });
}

void compare_depths(const Lanes& references, DepthCompare compare, Colors& texels) {
  set_lanes(texels[0], [&](unsigned lane) {
    const auto reference = std::bit_cast<float>(references[lane]),
               depth = std::bit_cast<float>(texels[0][lane]);
    const unsigned relation = reference < depth ? 1 : reference == depth ? 2 : 4;
    return (static_cast<unsigned>(compare) & relation) != 0 ? std::bit_cast<uint32_t>(1.0F) : 0;
  });
  texels[1] = texels[2] = texels[3] = texels[0];
}

}  // namespace gcn::emu
