#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace gcn::emu {

inline constexpr unsigned kWaveSize = 64;

/// One bit per lane, as in EXEC.
using LaneMask = uint64_t;
inline constexpr LaneMask kAllLanes = ~LaneMask{0};

/// One VGPR. A 64-bit value takes two, low halves first.
struct alignas(64) Lanes : std::array<uint32_t, kWaveSize> {};

constexpr LaneMask lane_bit(unsigned lane) { return LaneMask{1} << lane; }
constexpr bool has_lane(LaneMask mask, unsigned lane) { return ((mask >> lane) & 1) != 0; }
constexpr LaneMask first_lanes(unsigned count) {
  return count >= kWaveSize ? kAllLanes : lane_bit(count) - 1;
}

/// Visits the lanes of `mask`, lowest first.
template <class Visit>
constexpr void for_each_lane(LaneMask mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(static_cast<unsigned>(std::countr_zero(mask)));
}

}  // namespace gcn::emu
