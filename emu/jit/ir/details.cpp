#include "emu/jit/ir/details.hpp"

#include <algorithm>

namespace gcn::emu::jit {

OctetShape OctetShape::of(const Pattern& pattern, unsigned bytes) {
  if (!pattern.has_like_chunks) return {};
  if (pattern.stride_in_octets == 0) return {Kind::same};
  if (pattern.stride_in_octets == static_cast<int32_t>(bytes)) return {Kind::consecutive, 0, 7 * bytes, true};
  int32_t lowest = 0;
  for (unsigned lane = 0; lane < kOctetLanes; ++lane) lowest = std::min(lowest, pattern[lane]);
  uint32_t span = 0, dwords_met = 0;
  for (unsigned lane = 0; lane < kOctetLanes; ++lane) {
    const uint32_t distance = pattern.lanes[lane] - static_cast<uint32_t>(lowest);
    if (bytes != 4 || (distance & ~28U) != 0) return {};
    span = std::max(span, distance);
    dwords_met |= 1U << distance / 4;
  }
  return {Kind::window, lowest, span, dwords_met == 0xff};
}

}  // namespace gcn::emu::jit
