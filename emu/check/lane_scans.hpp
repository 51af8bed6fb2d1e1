// The few loops over all lanes that checks run for every access, in the copy that suits the host.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "emu/state/host_simd.hpp"
#include "emu/state/lanes.hpp"

namespace gcn::check {

inline unsigned first_lane(emu::LaneMask lanes) { return static_cast<unsigned>(std::countr_zero(lanes)); }
inline unsigned last_lane(emu::LaneMask lanes) { return static_cast<unsigned>(std::bit_width(lanes)) - 1; }

/// The least and the greatest of the lanes' signed distances, and the OR of them all.
struct LaneSpan {
  int32_t lowest = 0;
  int32_t highest = 0;
  uint32_t bits = 0;
};

/// Each looks at the distances of `values` from `base`, modulo 2^32.
struct LaneScans {
  static const LaneScans& for_host(emu::HostSimd simd);

  bool (*match)(const emu::Lanes& values, uint32_t base, emu::LaneMask lanes, const emu::Lanes& distances);
  LaneSpan (*span)(const emu::Lanes& values, uint32_t base, emu::LaneMask lanes);
  /// Gives each lane's address: `first` plus its distance.
  void (*widen)(const emu::Lanes& values, uint32_t base, uint64_t first,
                std::array<uint64_t, emu::kWaveSize>& addresses);
  /// A bit for each dword that the distances fall in, modulo 256 bytes.
  uint64_t (*dwords)(const emu::Lanes& values, uint32_t base, emu::LaneMask lanes);
};

}  // namespace gcn::check
