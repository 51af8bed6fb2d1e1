// Parts for loops over all 64 lanes, active or not, which the compiler turns into vector code.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "emu/state/host_simd.hpp"
#include "emu/state/lanes.hpp"

namespace gcn::emu {

template <class Value>
struct alignas(64) PerLane : std::array<Value, kWaveSize> {};

/// Sets `out[i]` to `value_of(i)`, which must not read another element of `out`.
template <size_t Count, class Value, class Function>
void set_each(Value* out, Function value_of) {
#if defined(__clang__)
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
// Left to itself, g++ unrolls a short loop whole, and then no longer vectorises it.
#pragma GCC unroll 2
#endif
  for (size_t i = 0; i < Count; ++i) out[i] = value_of(i);
}

template <class Values, class Function>
void set_lanes(Values& out, Function value_of) {
  set_each<kWaveSize>(out.data(), value_of);
}

/// As for_each_lane, but a plain loop for a whole wave.
template <class Visit>
void for_each_lane_densely(LaneMask lanes, Visit visit) {
  if (lanes != kAllLanes) return for_each_lane(lanes, visit);
  for (unsigned lane = 0; lane < kWaveSize; ++lane) visit(lane);
}

/// The bit of each lane within its half of a mask. Loops over it vectorise where loops of shifts do not.
inline constexpr auto kBitInHalfMask = [] {
  std::array<uint32_t, kWaveSize / 2> bits{};
  for (unsigned lane = 0; lane < bits.size(); ++lane) bits[lane] = 1U << lane;
  return bits;
}();

inline void spread_mask(LaneMask mask, Lanes& flags) {
  const auto low = static_cast<uint32_t>(mask), high = static_cast<uint32_t>(mask >> 32);
  for (unsigned lane = 0; lane < 32; ++lane) {
    flags[lane] = (low & kBitInHalfMask[lane]) != 0 ? UINT32_MAX : 0;
    flags[lane + 32] = (high & kBitInHalfMask[lane]) != 0 ? UINT32_MAX : 0;
  }
}

inline LaneMask gather_mask(const Lanes& flags) {
  uint32_t low = 0, high = 0;
  for (unsigned lane = 0; lane < 32; ++lane) {
    low |= flags[lane] & kBitInHalfMask[lane];
    high |= flags[lane + 32] & kBitInHalfMask[lane];
  }
  return LaneMask{high} << 32 | low;
}

/// The lanes, of all 64, that `test` accepts.
template <class Test>
LaneMask mask_where(Test test) {
  Lanes flags;
  set_lanes(flags, [&](unsigned lane) { return test(lane) ? UINT32_MAX : 0; });
  return gather_mask(flags);
}

template <class Work>
GCN_FOR_AVX2 auto run_with_avx2(const Work& work) {
  return work();
}
template <class Work>
GCN_FOR_AVX512 auto run_with_avx512(const Work& work) {
  return work();
}

/// Runs the copy of `work`, and of all that it calls in its own file, that is compiled for `simd`.
template <class Work>
auto vectorised(HostSimd simd, const Work& work) {
  switch (simd) {
    case HostSimd::avx2: return run_with_avx2(work);
    case HostSimd::avx512: return run_with_avx512(work);
    default: return work();
  }
}

}  // namespace gcn::emu
