#include "emu/check/lane_scans.hpp"

namespace gcn::check {
namespace {

using emu::LaneMask;
using emu::Lanes;
using WideLanes = std::array<uint64_t, emu::kWaveSize>;

constexpr Lanes kBitOfLane = [] {
  Lanes bits{};
  for (unsigned lane = 0; lane < emu::kWaveSize; ++lane) bits[lane] = 1U << (lane % 32);
  return bits;
}();

/// visit(lane, all ones if it is active), written so that compilers vectorise it.
template <class Visit>
void scan_lanes(LaneMask lanes, Visit visit) {
  if (lanes == emu::kAllLanes) {
    for (unsigned lane = 0; lane < emu::kWaveSize; ++lane) visit(lane, ~0U);
    return;
  }
  const auto low = static_cast<uint32_t>(lanes);
  const auto high = static_cast<uint32_t>(lanes >> 32);
  for (unsigned lane = 0; lane < 32; ++lane) visit(lane, (low & kBitOfLane[lane]) != 0 ? ~0U : 0);
  for (unsigned lane = 32; lane < 64; ++lane) visit(lane, (high & kBitOfLane[lane]) != 0 ? ~0U : 0);
}

bool match_lanes(const Lanes& values, uint32_t base, LaneMask lanes, const Lanes& distances) {
  uint32_t difference = 0;
  scan_lanes(lanes, [&](unsigned lane, uint32_t active) {
    difference |= (values[lane] - base - distances[lane]) & active;
  });
  return difference == 0;
}

LaneSpan span_lanes(const Lanes& values, uint32_t base, LaneMask lanes) {
  int32_t lowest = 0;
  int32_t highest = 0;
  uint32_t bits = 0;
  scan_lanes(lanes, [&](unsigned lane, uint32_t active) {
    const auto distance = static_cast<int32_t>((values[lane] - base) & active);
    lowest = distance < lowest ? distance : lowest;
    highest = distance > highest ? distance : highest;
    bits |= distance;
  });
  return {lowest, highest, bits};
}

uint64_t dwords_of_lanes(const Lanes& values, uint32_t base, LaneMask lanes) {
  using Eight = uint32_t __attribute__((vector_size(32)));
  constexpr Eight kLanes = {0, 1, 2, 3, 4, 5, 6, 7};
  Eight low{};
  Eight high{};
  for (unsigned lane = 0; lane < emu::kWaveSize; lane += 8) {
    const Eight offset = *reinterpret_cast<const Eight*>(&values[lane]) - base;
    const Eight bit = (static_cast<uint32_t>(lanes >> lane) >> kLanes & 1) << (offset / 4 % 32);
    const Eight is_high = 0 - offset / 128 % 2;
    low |= bit & ~is_high;
    high |= bit & is_high;
  }
  uint64_t dwords = 0;
  for (unsigned lane = 0; lane < 8; ++lane) dwords |= uint64_t{high[lane]} << 32 | low[lane];
  return dwords;
}

void widen_lanes(const Lanes& values, uint32_t base, uint64_t first, WideLanes& addresses) {
  const Lanes copy = values;
  for (unsigned lane = 0; lane < emu::kWaveSize; ++lane) {
    addresses[lane] = first + static_cast<int32_t>(copy[lane] - base);
  }
}

GCN_FOR_AVX2 bool match_avx2(const Lanes& values, uint32_t base, LaneMask lanes, const Lanes& distances) {
  return match_lanes(values, base, lanes, distances);
}
GCN_FOR_AVX2 LaneSpan span_avx2(const Lanes& values, uint32_t base, LaneMask lanes) {
  return span_lanes(values, base, lanes);
}
GCN_FOR_AVX2 uint64_t dwords_avx2(const Lanes& values, uint32_t base, LaneMask lanes) {
  return dwords_of_lanes(values, base, lanes);
}
GCN_FOR_AVX2 void widen_avx2(const Lanes& values, uint32_t base, uint64_t first, WideLanes& addresses) {
  widen_lanes(values, base, first, addresses);
}

}  // namespace

const LaneScans& LaneScans::for_host(emu::HostSimd simd) {
  static constexpr LaneScans kPortable{match_lanes, span_lanes, widen_lanes, dwords_of_lanes};
  static constexpr LaneScans kAvx2{match_avx2, span_avx2, widen_avx2, dwords_avx2};
  return simd >= emu::HostSimd::avx2 ? kAvx2 : kPortable;
}

}  // namespace gcn::check
