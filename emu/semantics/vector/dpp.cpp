#include "emu/semantics/vector/dpp.hpp"

namespace gcn::emu {
namespace {

constexpr int kRowLanes = 16;
constexpr int kNoSource = -1;

/// The lane `distance` above `lane`, within its aligned group of `size`.
int shifted_lane(int lane, int distance, int size) {
  const int position = lane % size + distance;
  return position >= 0 && position < size ? lane + distance : kNoSource;
}
int rotated_lane(int lane, int distance, int size) {
  return lane - lane % size + (lane + distance + size) % size;
}

int source_lane(unsigned control, int lane) {
  if (control < 0x100) return (lane & ~3) + static_cast<int>(control >> 2 * (lane & 3) & 3);
  if (control >> 4 == 0x15) return lane - lane % kRowLanes + static_cast<int>(control & 15);  // row_newbcast
  if (const int distance = static_cast<int>(control & 15); distance != 0) {
    if (control >> 4 == 0x10) return shifted_lane(lane, distance, kRowLanes);
    if (control >> 4 == 0x11) return shifted_lane(lane, -distance, kRowLanes);
    if (control >> 4 == 0x12) return rotated_lane(lane, -distance, kRowLanes);
  }
  switch (control) {
    case 0x130: return shifted_lane(lane, 1, kWaveSize);
    case 0x134: return rotated_lane(lane, 1, kWaveSize);
    case 0x138: return shifted_lane(lane, -1, kWaveSize);
    case 0x13c: return rotated_lane(lane, -1, kWaveSize);
    case 0x140: return lane ^ 15;
    case 0x141: return lane ^ 7;
    case 0x142: return lane >= kRowLanes ? lane - lane % kRowLanes - 1 : kNoSource;
    default: return lane >= 32 ? 31 : kNoSource;  // row_bcast:31. Reserved controls do not decode.
  }
}

}  // namespace

DppRoute route_of(const isa::Dpp& dpp) {
  DppRoute route{.reads_zero = dpp.bound_ctrl};
  for (unsigned lane = 0; lane < kWaveSize; ++lane) {
    const int source = source_lane(dpp.control, static_cast<int>(lane));
    if (source != kNoSource) {
      route.source[lane] = static_cast<uint8_t>(source);
      route.has_source |= lane_bit(lane);
    }
    if (has_lane(dpp.row_mask, lane / kRowLanes) && has_lane(dpp.bank_mask, lane / 4 % 4)) {
      route.enabled |= lane_bit(lane);
    }
  }
  return route;
}

LaneMask DppRoute::move(const Lanes& from, Lanes& to, LaneMask exec) const {
  LaneMask valid = has_source;
  if (exec != kAllLanes) {
    for (unsigned lane = 0; lane < kWaveSize; ++lane)
      valid &= ~(LaneMask{!has_lane(exec, source[lane])} << lane);
  }
  for (unsigned lane = 0; lane < kWaveSize; ++lane) to[lane] = from[source[lane]];
  for_each_lane(~valid, [&to](unsigned lane) { to[lane] = 0; });
  return exec & enabled & (reads_zero ? kAllLanes : valid);
}

}  // namespace gcn::emu
