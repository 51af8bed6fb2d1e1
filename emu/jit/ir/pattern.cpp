#include "emu/jit/ir/pattern.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <span>
#include <string_view>

namespace gcn::emu::jit {

bool Pattern::repeats_every(unsigned size) const {
  for (unsigned lane = size; lane < kWaveSize; ++lane) {
    if (int64_t{(*this)[lane]} - (*this)[lane & -size] != int64_t{(*this)[lane & (size - 1)]} - (*this)[0])
      return false;
  }
  return true;
}

bool Pattern::steps_by(int32_t stride, unsigned size) const {
  for (unsigned lane = 1; lane < kWaveSize; ++lane) {
    if ((lane & (size - 1)) != 0 && int64_t{(*this)[lane]} - (*this)[lane - 1] != stride) return false;
  }
  return true;
}

bool Pattern::are_apart(uint32_t distance, unsigned count) const {
  std::array<int64_t, kWaveSize> all{};
  const std::span sorted = std::span(all).first(count);
  for (unsigned lane = 0; lane < count; ++lane) sorted[lane] = (*this)[lane];
  std::ranges::sort(sorted);
  return std::ranges::adjacent_find(sorted, [&](int64_t a, int64_t b) { return b - a < distance; }) ==
         sorted.end();
}

bool Pattern::stays_in_octets() const {
  uint32_t moved_bits = 0;
  for (unsigned lane = 0; lane < kWaveSize; ++lane) moved_bits |= lanes[lane] ^ lane;
  return moved_bits < kOctetLanes;
}

const Pattern& Patterns::of(const Lanes& lanes) {
  const uint64_t hash = std::hash<std::string_view>()({reinterpret_cast<const char*>(&lanes), sizeof lanes});
  for (auto [known, end] = by_hash_.equal_range(hash); known != end; ++known) {
    if (known->second->lanes == lanes) return *known->second;
  }
  Pattern pattern{lanes, INT32_MAX, INT32_MIN};
  for (unsigned lane = 0; lane < kWaveSize; ++lane) {
    pattern.lowest = std::min(pattern.lowest, pattern[lane]);
    pattern.highest = std::max(pattern.highest, pattern[lane]);
    pattern.bits |= lanes[lane];
  }
  pattern.has_like_chunks = pattern.repeats_every(kOctetLanes) && pattern.repeats_every(kRowLanes);
  if (const auto stride = static_cast<int32_t>(lanes[1] - lanes[0]); pattern.steps_by(stride, kOctetLanes))
    pattern.stride_in_octets = stride;
  return *by_hash_.emplace(hash, &all_.emplace_back(pattern))->second;
}

const LaneMask* Patterns::masks_of(const Pattern& pattern, bool of_all_below) {
  std::vector<LaneMask>& masks = masks_[{&pattern, of_all_below}];
  if (!masks.empty()) return masks.data();
  masks.resize(size_t{pattern.span()} + 2);
  for (unsigned lane = 0; lane < kWaveSize; ++lane)
    masks[pattern[lane] - pattern.lowest + (of_all_below ? 1 : 0)] |= lane_bit(lane);
  if (of_all_below) std::partial_sum(masks.begin(), masks.end(), masks.begin(), std::bit_or());
  return masks.data();
}

}  // namespace gcn::emu::jit
