// Moves between VGPRs and host memory for a whole wave, with AVX2. Each gives false, and has changed
// nothing, unless every active lane is aligned and inside the given bounds.
#pragma once

#include "emu/jit/helpers/avx2_lanes.hpp"

namespace gcn::emu::jit {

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

  // In a 2D workgroup, addresses are often the same or consecutive within a chunk, though not across the
  // wave.
  template <bool kMayBeRegular>
  GCN_LANE_MOVE static void load_all(const std::byte* from, const Lanes& indices, Displacements displacements,
                                     Lanes* to) {
    using namespace chunks;
    for (unsigned lane = 0; lane < kWaveSize; lane += kChunkLanes) {
      const std::byte* base = from + indices[lane];
      const __m256i distance = _mm256_sub_epi32(load(&indices[lane]), all(indices[lane]));
      __m256i values[4];
      if (kMayBeRegular && kMayCopy && is_zero(distance ^ dword_strides())) {
#pragma GCC unroll 4
        for (unsigned k = 0; k < kCount; ++k) values[k] = load(base + displacements[k]);
      } else if (kMayBeRegular && is_zero(distance)) {
#pragma GCC unroll 4
        for (unsigned k = 0; k < kCount; ++k) values[k] = broadcast<Element>(base + displacements[k]);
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
  /// The access is made `repeats` times, each at its displacement and from `stride` VGPRs further on.
  GCN_LANE_MOVE static bool run(const Lanes& addresses, LaneMask exec, const Bounds& bounds, unsigned repeats,
                                const Displacements& displacements, const Lanes* from, ptrdiff_t stride) {
    if (kMayCopy && are_consecutive(addresses, exec)) {
      if (!consecutive_lanes_fit(addresses, exec, bounds)) return false;
      const unsigned first = chunks::first_of(exec);
      std::byte* lane_zero = bounds.at(addresses[first]) - size_t{4} * first;
      const bool may_merge =
          bounds.is_exclusive && bounds.holds(addresses[first] - 4 * first, sizeof(Lanes) - 4);
      for (unsigned k = 0; k < repeats; ++k) {
        if (may_merge) {
          merge_lanes(lane_zero + displacements[k], exec, from[k * stride]);
        } else {
          copy(lane_zero + displacements[k], exec, from[k * stride]);
        }
      }
      return true;
    }
    return scatter(addresses, exec, bounds, repeats, displacements, from, stride);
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
                                      ptrdiff_t stride) {
    Lanes indices;
    if (!index_lanes(addresses, exec, bounds, indices)) return false;
    for (unsigned k = 0; k < repeats; ++k)
      store_at(bounds.first + displacements[k], indices, exec, from + k * stride);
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
    if (kMayCopy && are_consecutive_in_chunks(indices)) {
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
