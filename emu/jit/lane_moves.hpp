// Moves between VGPRs and host memory for a whole wave, with AVX2. Each gives false, and has changed
// nothing, unless every active lane is aligned and inside the given bounds.
#pragma once

#include <immintrin.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "emu/jit/lane_masks.hpp"
#include "emu/state/host_simd.hpp"
#include "emu/state/lanes.hpp"

#define GCN_LANE_MOVE GCN_FOR_AVX2 inline
/// One copy serves every space.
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
GCN_LANE_MOVE __m256i dword_steps() { return _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28); }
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

/// Whether the active lanes hold `origin`, `origin + step`, `origin + 2 * step`... by their numbers.
template <uint32_t kStep>
GCN_LANE_MOVE bool lanes_count_from(const Lanes& values, uint32_t origin, LaneMask exec) {
  using namespace chunks;
  static_assert(kStep == 0 || kStep == 4);
  __m256i strays[kWaveSize / kChunkLanes];
  __m256i any = all(0);
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kWaveSize; lane += kChunkLanes) {
    const __m256i own = _mm256_sub_epi32(load(&values[lane]), all(origin));
    any |= strays[lane / kChunkLanes] = kStep == 0 ? own : own ^ load(&kDwordOffsets[lane]);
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

/// The same within each chunk, for all lanes: so lie the rows of a 2D workgroup.
GCN_LANE_MOVE bool are_rows(const Lanes& addresses) {
  using namespace chunks;
  if (addresses[7] - addresses[0] != 28) return false;
  __m256i strays = all(0);
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kWaveSize; lane += kChunkLanes) {
    strays |= _mm256_add_epi32(all(addresses[lane]), dword_steps()) ^ load(&addresses[lane]);
  }
  return is_zero(strays);
}

GCN_LANE_MOVE bool consecutive_lanes_fit(const Lanes& addresses, LaneMask exec, const Bounds& bounds) {
  const unsigned first = chunks::first_of(exec);
  return bounds.alignment < 4 && bounds.holds(addresses[first], 4 * (chunks::last_of(exec) - first));
}

/// The host's prefetchers follow rows, but not tiles. This goes by how far the same access has moved since
/// `last_lead`, which it updates.
inline void prefetch_rows(const Lanes& addresses, const Bounds& bounds, uint32_t& last_lead) {
  const auto moved = static_cast<int32_t>(addresses[0] - std::exchange(last_lead, addresses[0]));
  // As a number, since it may lie outside the buffer. A prefetch there does nothing.
  const uintptr_t ahead = reinterpret_cast<uintptr_t>(bounds.first) - bounds.lowest + 3 * intptr_t{moved};
#pragma GCC unroll 4
  for (unsigned lane = 0; lane < kWaveSize; lane += 16) {
    __builtin_prefetch(reinterpret_cast<const void*>(ahead + addresses[lane]));
  }
}

/// A blend and whole stores, so only for memory that no other thread writes.
GCN_LANE_MOVE void merge_row(void* row, LaneMask exec, const Lanes& from) {
  using namespace chunks;
  auto* to = static_cast<std::byte*>(row);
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

/// Loads `kCount` elements per lane into as many VGPRs. They are adjacent in memory if `kAdjacent`.
template <class Element, unsigned kCount, bool kAdjacent>
class LaneLoader {
 public:
  GCN_SHARED_MOVE static bool run(const Lanes& addresses, LaneMask exec, const Bounds& bounds,
                                  const Displacements& displacements, Lanes* to) {
    if (kMayCopy && are_consecutive(addresses, exec)) {
      if (!consecutive_lanes_fit(addresses, exec, bounds)) return false;
      const unsigned first = chunks::first_of(exec);
      const std::byte* lane_zero = bounds.at(addresses[first]) - size_t{4} * first;
      for (unsigned k = 0; k < kCount; ++k) copy(lane_zero + displacements[k], exec, to[k]);
      return true;
    }
    Lanes indices;
    const Lanes* found = index_unless_plain(addresses, exec, bounds, indices);
    if (found == nullptr) return false;
    if (exec != kAllLanes) {
      load_some(bounds.first, *found, displacements, exec, to);
    } else if (addresses[7] - addresses[0] == 28 || addresses[7] == addresses[0]) {
      load_all<true>(bounds.first, *found, displacements, to);
    } else {
      load_all<false>(bounds.first, *found, displacements, to);
    }
    return true;
  }

 private:
  static constexpr bool kMayCopy = sizeof(Element) == 4 && (kCount == 1 || !kAdjacent);

  GCN_LANE_MOVE static void copy(const std::byte* from, LaneMask exec, Lanes& to) {
    using namespace chunks;
    if (exec == kAllLanes) {
#pragma GCC unroll 8
      for (size_t lane = 0; lane < kWaveSize; lane += kChunkLanes) store(&to[lane], load(from + 4 * lane));
      return;
    }
    for (LaneMask left = exec; left != 0;) {
      const unsigned lane = take_chunk(left);
      const __m256i mask = mask_of(exec, lane);
      const __m256i value = _mm256_maskload_epi32(reinterpret_cast<const int*>(from) + lane, mask);
      store(&to[lane], _mm256_blendv_epi8(load(&to[lane]), value, mask));
    }
  }

  GCN_LANE_MOVE static void gather(const std::byte* from, const uint32_t* index,
                                   const Displacements& displacements, __m256i* values) {
    if constexpr (kAdjacent && kCount > 1) {
#pragma GCC unroll 4
      for (unsigned row = 0; row < 4; ++row) {
        values[row] = _mm256_set_m128i(chunks::load_dwords<kCount>(from + index[row + 4]),
                                       chunks::load_dwords<kCount>(from + index[row]));
      }
      chunks::transpose(values);
    } else {
#pragma GCC unroll 4
      for (unsigned k = 0; k < kCount; ++k)
        values[k] = chunks::gather<Element>(from + displacements[k], index);
    }
  }

  // The rows of a 2D workgroup are uniform or consecutive within a chunk, though not across the wave.
  template <bool kMayBeRows>
  GCN_LANE_MOVE static void load_all(const std::byte* from, const Lanes& indices, Displacements displacements,
                                     Lanes* to) {
    using namespace chunks;
    for (unsigned lane = 0; lane < kWaveSize; lane += kChunkLanes) {
      const std::byte* lead = from + indices[lane];
      const __m256i distance = _mm256_sub_epi32(load(&indices[lane]), all(indices[lane]));
      __m256i values[4];
      if (kMayBeRows && kMayCopy && is_zero(distance ^ dword_steps())) {
#pragma GCC unroll 4
        for (unsigned k = 0; k < kCount; ++k) values[k] = load(lead + displacements[k]);
      } else if (kMayBeRows && is_zero(distance)) {
#pragma GCC unroll 4
        for (unsigned k = 0; k < kCount; ++k) values[k] = broadcast<Element>(lead + displacements[k]);
      } else {
        gather(from, &indices[lane], displacements, values);
      }
#pragma GCC unroll 4
      for (unsigned k = 0; k < kCount; ++k) store(&to[k][lane], values[k]);
    }
  }

  GCN_LANE_MOVE static void load_some(const std::byte* from, const Lanes& indices,
                                      Displacements displacements, LaneMask exec, Lanes* to) {
    using namespace chunks;
    for (LaneMask left = exec; left != 0;) {
      const unsigned lane = take_chunk(left);
      __m256i values[4];
      gather(from, &indices[lane], displacements, values);
#pragma GCC unroll 4
      for (unsigned k = 0; k < kCount; ++k) {
        store(&to[k][lane], _mm256_blendv_epi8(load(&to[k][lane]), values[k], mask_of(exec, lane)));
      }
    }
  }
};

/// Stores `kCount` adjacent elements per lane. Where lanes collide, the highest wins.
template <class Element, unsigned kCount>
class LaneStorer {
 public:
  /// The access is made `repeats` times, each at its displacement and from `step` VGPRs further on.
  GCN_LANE_MOVE static bool run(const Lanes& addresses, LaneMask exec, const Bounds& bounds, unsigned repeats,
                                const Displacements& displacements, const Lanes* from, ptrdiff_t step) {
    if (kMayCopy && are_consecutive(addresses, exec)) {
      if (!consecutive_lanes_fit(addresses, exec, bounds)) return false;
      const unsigned first = chunks::first_of(exec);
      std::byte* lane_zero = bounds.at(addresses[first]) - size_t{4} * first;
      const bool may_merge =
          bounds.is_exclusive && bounds.holds(addresses[first] - 4 * first, sizeof(Lanes) - 4);
      for (unsigned k = 0; k < repeats; ++k) {
        if (may_merge) {
          merge_row(lane_zero + displacements[k], exec, from[k * step]);
        } else {
          copy(lane_zero + displacements[k], exec, from[k * step]);
        }
      }
      return true;
    }
    return scatter(addresses, exec, bounds, repeats, displacements, from, step);
  }

  /// For indices that are known to be in bounds.
  GCN_LANE_MOVE static void store_at(std::byte* to, const Lanes& indices, LaneMask exec, const Lanes* from) {
    if (exec == kAllLanes) return store_all(to, indices, from);
    for (LaneMask left = exec; left != 0; left &= left - 1)
      store_lane(to + indices[chunks::first_of(left)], from, chunks::first_of(left));
  }

 private:
  static constexpr bool kMayCopy = sizeof(Element) == 4 && kCount == 1;

  GCN_SHARED_MOVE static bool scatter(const Lanes& addresses, LaneMask exec, const Bounds& bounds,
                                      unsigned repeats, const Displacements& displacements, const Lanes* from,
                                      ptrdiff_t step) {
    Lanes indices;
    if (!index_lanes(addresses, exec, bounds, indices)) return false;
    for (unsigned k = 0; k < repeats; ++k)
      store_at(bounds.first + displacements[k], indices, exec, from + k * step);
    return true;
  }

  static void store_lane(std::byte* to, const Lanes* from, unsigned lane) {
#pragma GCC unroll 4
    for (size_t k = 0; k < kCount; ++k) std::memcpy(to + 4 * k, &from[k][lane], sizeof(Element));
  }

  // Masked stores are slow on AMD's CPUs, and a blend would write bytes that another thread may own.
  GCN_LANE_MOVE static void copy(std::byte* to, LaneMask exec, const Lanes& from) {
    using namespace chunks;
    if (exec == kAllLanes) {
#pragma GCC unroll 8
      for (size_t lane = 0; lane < kWaveSize; lane += kChunkLanes) store(to + 4 * lane, load(&from[lane]));
      return;
    }
    for (LaneMask left = exec; left != 0;) {
      const unsigned lane = first_of(left);
      if (bits_of(left, lane) == 0xff) {
        store(to + size_t{4} * lane, load(&from[lane]));
        left ^= LaneMask{0xff} << lane;
      } else {
        store_lane(to + size_t{4} * lane, &from, lane);
        left &= left - 1;
      }
    }
  }

  GCN_LANE_MOVE static void store_all(std::byte* to, const Lanes& indices, const Lanes* from) {
    using namespace chunks;
    if (kMayCopy && are_rows(indices)) {
#pragma GCC unroll 8
      for (unsigned lane = 0; lane < kWaveSize; lane += kChunkLanes)
        store(to + indices[lane], load(&from[0][lane]));
      return;
    }
    for (unsigned lane = 0; lane < kWaveSize; lane += kChunkLanes) {
      if constexpr (kCount == 4) {
        __m256i rows[4] = {load(&from[0][lane]), load(&from[1][lane]), load(&from[2][lane]),
                           load(&from[3][lane])};
        transpose(rows);
#pragma GCC unroll 8
        for (unsigned k = 0; k < kChunkLanes; ++k) {
          _mm_storeu_si128(
              reinterpret_cast<__m128i*>(to + indices[lane + k]),
              k < 4 ? _mm256_castsi256_si128(rows[k % 4]) : _mm256_extracti128_si256(rows[k % 4], 1));
        }
      } else {
#pragma GCC unroll 8
        for (unsigned k = 0; k < kChunkLanes; ++k) store_lane(to + indices[lane + k], from, lane + k);
      }
    }
  }
};

}  // namespace gcn::emu::jit
