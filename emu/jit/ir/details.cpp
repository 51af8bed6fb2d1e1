#include "emu/jit/ir/details.hpp"

#include <algorithm>

namespace gcn::emu::jit {

OctetShape OctetShape::of(const Pattern& pattern, unsigned bytes) {
  if (!pattern.has_like_chunks) return {};
  if (pattern.stride_in_octets == 0) return {Kind::same};
  if (pattern.stride_in_octets == static_cast<int32_t>(bytes)) return {Kind::consecutive, 0, 0, true};
  const bool is_narrow = bytes < 4;
  const unsigned count = is_narrow ? kQuadLanes : kOctetLanes;
  int32_t lowest = 0, highest = 0;
  for (unsigned lane = 0; lane < count; ++lane) {
    lowest = std::min(lowest, pattern[lane]);
    highest = std::max(highest, pattern[lane]);
  }
  const int64_t slack = int64_t{4} * count - (int64_t{highest} - lowest + bytes);
  if (slack < 0) return {};
  if (is_narrow)
    return pattern.repeats_every(kQuadLanes) ? OctetShape{Kind::quads, lowest, uint32_t(slack)}
                                             : OctetShape();
  uint32_t dwords_met = 0;
  for (unsigned lane = 0; lane < kOctetLanes; ++lane) {
    const auto distance = static_cast<uint32_t>(pattern[lane] - lowest);
    if (distance % 4 != 0) return {};
    dwords_met |= 1U << distance / 4;
  }
  return {Kind::window, lowest, uint32_t(slack), dwords_met == 0xff};
}

}  // namespace gcn::emu::jit
