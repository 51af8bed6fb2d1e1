// The pieces that the AVX2 moves are made of: operations on one chunk, and tests of a wave's addresses.
#pragma once

#include <immintrin.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "emu/jit/helpers/lane_masks.hpp"
#include "emu/state/host_simd.hpp"
#include "emu/state/lanes.hpp"

#define GCN_LANE_MOVE GCN_FOR_AVX2 inline
/// Not inlined, so that one copy serves every space.
#define GCN_SHARED_MOVE GCN_FOR_AVX2 __attribute__((noinline))

namespace gcn::emu::jit {

/// The addresses that a lane may hold: from `lowest`, which is at `first`, to `lowest + span`.
struct Bounds {
  std::byte* first = nullptr;
  uint32_t lowest = 0;
  uint32_t span = 0;
  /// Bits that must be clear in an address.
  uint32_t alignment = 0;
  /// No other host thread writes here.
  bool is_exclusive = false;

  std::byte* at(uint32_t address) const { return first + (address - lowest); }
  bool holds(uint32_t address, uint32_t further) const {
    return uint64_t{address - lowest} + further <= span && ((address - lowest) & alignment) == 0;
  }
};

/// Where each dword of an access lies, in bytes from the lane's address.
using Displacements = std::array<uint32_t, 4>;

/// A chunk is eight lanes: one AVX2 register.
inline constexpr unsigned kChunkLanes = 8;

namespace chunks {

GCN_LANE_MOVE __m256i load(const void* from) { return _mm256_loadu_si256(static_cast<const __m256i*>(from)); }
GCN_LANE_MOVE void store(void* to, __m256i value) { _mm256_storeu_si256(static_cast<__m256i*>(to), value); }
GCN_LANE_MOVE __m256i all(uint32_t value) { return _mm256_set1_epi32(static_cast<int>(value)); }
GCN_LANE_MOVE bool is_zero(__m256i value) { return _mm256_testz_si256(value, value) != 0; }
GCN_LANE_MOVE __m256i dword_strides() { return _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28); }
inline uint8_t bits_of(LaneMask lanes, unsigned lane) { return static_cast<uint8_t>(lanes >> lane); }
inline unsigned first_of(LaneMask lanes) { return static_cast<unsigned>(std::countr_zero(lanes)); }
inline unsigned last_of(LaneMask lanes) { return 63 - static_cast<unsigned>(std::countl_zero(lanes)); }

/// The last lane of each chunk that has a lane in `lanes`.
inline LaneMask last_lanes_of_chunks(LaneMask lanes) {
  constexpr LaneMask kOthers = 0x7f7f7f7f7f7f7f7f;
  return (((lanes & kOthers) + kOthers) | lanes) & ~kOthers;
}

/// The first lane of the lowest chunk that has a lane in `lanes`, whose lanes are then cleared.
inline unsigned take_chunk(LaneMask& lanes) {
  const unsigned lane = first_of(lanes) & ~(kChunkLanes - 1);
  lanes &= ~(LaneMask{0xff} << lane);
  return lane;
}

GCN_LANE_MOVE __m256i mask_of(LaneMask lanes, unsigned lane) {
  return _mm256_cvtepi8_epi32(_mm_loadu_si64(&kLaneBytes[bits_of(lanes, lane)]));
}

template <class Element>
GCN_LANE_MOVE __m256i broadcast(const std::byte* from) {
  Element element;
  std::memcpy(&element, from, sizeof element);
  return all(static_cast<uint32_t>(element));
}

// Broadcasts and blends are as fast as vpgatherdd at its best, and it is slow on many CPUs.
template <class Element>
GCN_LANE_MOVE __m256i gather(const std::byte* from, const uint32_t* indices) {
  // In pairs, since the host runs short of loads first.
  std::array<uint32_t, kChunkLanes> index;
#pragma GCC unroll 4
  for (unsigned lane = 0; lane < kChunkLanes; lane += 2) {
    uint64_t pair = 0;
    std::memcpy(&pair, indices + lane, sizeof pair);
    asm("" : "+r"(pair));
    index[lane] = static_cast<uint32_t>(pair);
    index[lane + 1] = static_cast<uint32_t>(pair >> 32);
  }
  __m256i low =
      _mm256_blend_epi32(broadcast<Element>(from + index[0]), broadcast<Element>(from + index[1]), 0x02);
  __m256i high =
      _mm256_blend_epi32(broadcast<Element>(from + index[4]), broadcast<Element>(from + index[5]), 0x20);
  low = _mm256_blend_epi32(low, broadcast<Element>(from + index[2]), 0x04);
  high = _mm256_blend_epi32(high, broadcast<Element>(from + index[6]), 0x40);
  low = _mm256_blend_epi32(low, broadcast<Element>(from + index[3]), 0x08);
  high = _mm256_blend_epi32(high, broadcast<Element>(from + index[7]), 0x80);
  return _mm256_blend_epi32(low, high, 0xf0);
}

/// Transposes the two 4 x 4 blocks of dwords.
GCN_LANE_MOVE void transpose(__m256i* rows) {
  const __m256i a = _mm256_unpacklo_epi32(rows[0], rows[1]);
  const __m256i b = _mm256_unpackhi_epi32(rows[0], rows[1]);
  const __m256i c = _mm256_unpacklo_epi32(rows[2], rows[3]);
  const __m256i d = _mm256_unpackhi_epi32(rows[2], rows[3]);
  rows[0] = _mm256_unpacklo_epi64(a, c);
  rows[1] = _mm256_unpackhi_epi64(a, c);
  rows[2] = _mm256_unpacklo_epi64(b, d);
  rows[3] = _mm256_unpackhi_epi64(b, d);
}

template <unsigned kDwords>
GCN_LANE_MOVE __m128i load_dwords(const std::byte* from) {
  if constexpr (kDwords == 4) return _mm_loadu_si128(reinterpret_cast<const __m128i*>(from));
  const __m128i pair = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(from));
  return kDwords == 2 ? pair
                      : _mm_blend_epi32(pair, _mm256_castsi256_si128(broadcast<uint32_t>(from + 8)), 4);
}

}  // namespace chunks

alignas(64) inline constexpr Lanes kDwordOffsets = [] {
  Lanes offsets{};
  for (unsigned lane = 0; lane < kWaveSize; ++lane) offsets[lane] = 4 * lane;
  return offsets;
}();

/// Whether the active lanes hold `origin`, `origin + stride`, `origin + 2 * stride`... by their numbers.
template <uint32_t kStride>
GCN_LANE_MOVE bool lanes_count_from(const Lanes& values, uint32_t origin, LaneMask exec) {
  using namespace chunks;
  static_assert(kStride == 0 || kStride == 4);
  __m256i strays[kWaveSize / kChunkLanes];
  __m256i any = all(0);
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kWaveSize; lane += kChunkLanes) {
    const __m256i own = _mm256_sub_epi32(load(&values[lane]), all(origin));
    any |= strays[lane / kChunkLanes] = kStride == 0 ? own : own ^ load(&kDwordOffsets[lane]);
  }
  // Inactive lanes mostly follow the pattern too.
  if (is_zero(any)) return true;
  any = all(0);
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kWaveSize; lane += kChunkLanes) {
    any |= strays[lane / kChunkLanes] & mask_of(exec, lane);
  }
  return is_zero(any);
}

/// Whether each active lane's address is a dword past that of the lane before.
GCN_LANE_MOVE bool are_consecutive(const Lanes& addresses, LaneMask exec) {
  const unsigned first = chunks::first_of(exec);
  const unsigned last = chunks::last_of(exec);
  return addresses[last] - addresses[first] == 4 * (last - first) &&
         lanes_count_from<4>(addresses, addresses[first] - 4 * first, exec);
}

/// The same within each chunk, with all lanes active. The lines of a 2D workgroup lie so.
GCN_LANE_MOVE bool are_consecutive_in_chunks(const Lanes& addresses) {
  using namespace chunks;
  if (addresses[7] - addresses[0] != 28) return false;
  __m256i strays = all(0);
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kWaveSize; lane += kChunkLanes) {
    strays |= _mm256_add_epi32(all(addresses[lane]), dword_strides()) ^ load(&addresses[lane]);
  }
  return is_zero(strays);
}

GCN_LANE_MOVE bool consecutive_lanes_fit(const Lanes& addresses, LaneMask exec, const Bounds& bounds) {
  const unsigned first = chunks::first_of(exec);
  return bounds.alignment < 4 && bounds.holds(addresses[first], 4 * (chunks::last_of(exec) - first));
}

/// The host's prefetchers follow rows, but not tiles. This goes by how far the same access has moved since
/// `last_base`, which it updates.
inline void prefetch_rows(const Lanes& addresses, const Bounds& bounds, uint32_t& last_base) {
  const auto moved = static_cast<int32_t>(addresses[0] - std::exchange(last_base, addresses[0]));
  // As a number, since it may lie outside the buffer. A prefetch there does nothing.
  const uintptr_t ahead = reinterpret_cast<uintptr_t>(bounds.first) - bounds.lowest + 3 * intptr_t{moved};
#pragma GCC unroll 4
  for (unsigned lane = 0; lane < kWaveSize; lane += 16) {
    __builtin_prefetch(reinterpret_cast<const void*>(ahead + addresses[lane]));
  }
}

/// A blend and whole stores, so only for memory that no other thread writes.
GCN_LANE_MOVE void merge_lanes(void* dwords, LaneMask exec, const Lanes& from) {
  using namespace chunks;
  auto* to = static_cast<std::byte*>(dwords);
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kWaveSize; lane += kChunkLanes) {
    std::byte* chunk = to + size_t{4} * lane;
    store(chunk, exec == kAllLanes ? load(&from[lane])
                                   : _mm256_blendv_epi8(load(chunk), load(&from[lane]), mask_of(exec, lane)));
  }
}

/// Gives each lane its distance from `bounds.first`: 0 for inactive lanes of a chunk with active ones.
GCN_LANE_MOVE bool index_lanes(const Lanes& addresses, LaneMask exec, const Bounds& bounds, Lanes& indices) {
  using namespace chunks;
  __m256i highest = all(0);
  __m256i bits = all(0);
  if (exec == kAllLanes) {
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < kWaveSize; lane += kChunkLanes) {
      const __m256i index = _mm256_sub_epi32(load(&addresses[lane]), all(bounds.lowest));
      store(&indices[lane], index);
      highest = _mm256_max_epu32(highest, index);
      bits |= index;
    }
  } else {
    for (LaneMask left = exec; left != 0;) {
      const unsigned lane = take_chunk(left);
      const __m256i index =
          _mm256_sub_epi32(load(&addresses[lane]), all(bounds.lowest)) & mask_of(exec, lane);
      store(&indices[lane], index);
      highest = _mm256_max_epu32(highest, index);
      bits |= index;
    }
  }
  // Keeps the compiler from pulling indices out of vector registers: loading them again is faster.
  asm volatile("" : "+m"(indices));
  return is_zero((_mm256_max_epu32(highest, all(bounds.span)) ^ all(bounds.span)) |
                 (bits & all(bounds.alignment)));
}

/// The same, but gives the indices, or null. Mostly they are the addresses, and then need not wait for a
/// copy.
GCN_LANE_MOVE const Lanes* index_unless_plain(const Lanes& addresses, LaneMask exec, const Bounds& bounds,
                                              Lanes& indices) {
  using namespace chunks;
  if (exec != kAllLanes || bounds.lowest != 0)
    return index_lanes(addresses, exec, bounds, indices) ? &indices : nullptr;
  __m256i highest = all(bounds.span);
  __m256i bits = all(0);
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kWaveSize; lane += kChunkLanes) {
    highest = _mm256_max_epu32(highest, load(&addresses[lane]));
    bits |= load(&addresses[lane]);
  }
  asm volatile("" ::: "memory");
  return is_zero((highest ^ all(bounds.span)) | (bits & all(bounds.alignment))) ? &addresses : nullptr;
}

}  // namespace gcn::emu::jit
