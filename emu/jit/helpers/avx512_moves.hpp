// Moves between VGPRs and host memory with AVX-512, for the regular patterns of addresses. Each gives false,
// and has changed nothing, for any other pattern, or unless every active lane is aligned and in bounds.
#pragma once

#include <utility>

#include "emu/jit/helpers/avx2_moves.hpp"

#define GCN_WIDE_MOVE GCN_FOR_AVX512 inline
#define GCN_FOR_EACH_QUARTER(lane) _Pragma("GCC unroll 4") for (size_t lane = 0; lane < kWaveSize; lane += 16)

namespace gcn::emu::jit::wide {

GCN_WIDE_MOVE __m512i load(const void* from) { return _mm512_loadu_si512(from); }
GCN_WIDE_MOVE __m512i all(uint32_t value) { return _mm512_set1_epi32(static_cast<int>(value)); }
GCN_WIDE_MOVE bool has_any(__m512i value, uint32_t bits) {
  return _mm512_test_epi32_mask(value, all(bits)) != 0;
}
GCN_WIDE_MOVE __m512i lane_strides(uint32_t stride) {
  return _mm512_mullo_epi32(_mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15),
                            all(stride));
}
inline __mmask16 quarter_of(LaneMask lanes, size_t lane) { return static_cast<__mmask16>(lanes >> lane); }

/// A blend and a whole store, so only for memory that no other thread writes.
GCN_WIDE_MOVE void merge(void* to, __mmask16 lanes, __m512i value) {
  __m512i merged = _mm512_mask_mov_epi32(load(to), lanes, value);
  // Keeps the compiler from making a masked store of it, which would keep the next load waiting.
  asm("" : "+v"(merged));
  _mm512_storeu_si512(to, merged);
}

GCN_WIDE_MOVE void merge_lanes(Lanes& to, LaneMask exec, const Lanes& from) {
  GCN_FOR_EACH_QUARTER(lane) merge(&to[lane], quarter_of(exec, lane), load(&from[lane]));
}

template <uint32_t kStride>
GCN_WIDE_MOVE bool lanes_count_from(const Lanes& values, uint32_t origin, LaneMask exec) {
  constexpr int kFirstOrSecondXorThird = 0xf6;
  __m512i difference = _mm512_setzero_si512();
  __m512i expected = _mm512_add_epi32(all(origin), lane_strides(kStride));
  GCN_FOR_EACH_QUARTER(lane) {
    difference = _mm512_mask_ternarylogic_epi32(difference, quarter_of(exec, lane), expected,
                                                load(&values[lane]), kFirstOrSecondXorThird);
    expected = _mm512_add_epi32(expected, all(16 * kStride));
  }
  return _mm512_test_epi32_mask(difference, difference) == 0;
}

/// Where lane 0 would be, if the active lanes are `kStride` bytes apart and all fit; or else null.
template <uint32_t kStride>
GCN_WIDE_MOVE std::byte* start_of_run(const Lanes& addresses, LaneMask exec, const Bounds& bounds) {
  const unsigned first = chunks::first_of(exec);
  const unsigned last = chunks::last_of(exec);
  const uint32_t base = addresses[first];
  const uint32_t length = kStride * (last - first);
  if (addresses[last] - base != length || (kStride & bounds.alignment) != 0 || !bounds.holds(base, length) ||
      !lanes_count_from<kStride>(addresses, base - kStride * first, exec)) {
    return nullptr;
  }
  return bounds.at(base) - size_t{kStride} * first;
}

/// The addresses of each 16 lanes, as that of their first active lane and the distances from it.
/// The rows of a 2D workgroup are close together in this way, though the whole wave is not.
struct Rows {
  static constexpr uint32_t kOneRegister = 60;
  static constexpr uint32_t kTwoRegisters = 124;

  uint32_t bases[4];
  __m512i distances[4];
  __m512i distance_bits;

  /// A quick way to tell most scattered addresses.
  static bool may_describe(const Lanes& addresses, LaneMask exec) {
    const unsigned first = chunks::first_of(exec);
    return addresses[chunks::last_of(exec & UINT64_MAX >> (48 - (first & 48)))] - addresses[first] <=
           kTwoRegisters;
  }

  GCN_WIDE_MOVE Rows(const Lanes& addresses, LaneMask exec) : distance_bits(_mm512_setzero_si512()) {
    GCN_FOR_EACH_QUARTER(lane) {
      const __mmask16 active = quarter_of(exec, lane);
      bases[lane / 16] = addresses[active != 0 ? lane + chunks::first_of(active) : chunks::first_of(exec)];
      distances[lane / 16] = _mm512_maskz_sub_epi32(active, load(&addresses[lane]), all(bases[lane / 16]));
      distance_bits |= distances[lane / 16];
    }
  }

  /// Whether all of each row's window of that many further bytes may be read, and holds its lanes.
  GCN_WIDE_MOVE bool lie_within(uint32_t window, const Bounds& bounds) const {
    return !has_any(distance_bits, ~window | bounds.alignment) && bounds.holds(bases[0], window) &&
           bounds.holds(bases[1], window) && bounds.holds(bases[2], window) && bounds.holds(bases[3], window);
  }
};

/// The host's prefetchers follow rows, but not tiles. This goes by how far the same access has moved since
/// `last_base`, which it updates.
GCN_WIDE_MOVE void prefetch_ahead(const Rows& rows, const Bounds& bounds, uint32_t* last_base) {
  if (last_base == nullptr) return;
  const auto moved = static_cast<int32_t>(rows.bases[0] - std::exchange(*last_base, rows.bases[0]));
  for (const uint32_t base : rows.bases) {
    const uint32_t ahead = base + 3 * static_cast<uint32_t>(moved);
    if (bounds.holds(ahead, 0)) __builtin_prefetch(bounds.at(ahead), 0, 2);
  }
}

/// The same for a run of `kCount` dwords per lane, which the next workgroups mostly continue.
template <unsigned kCount>
GCN_WIDE_MOVE void prefetch_after_run(const std::byte* start, const uint32_t* last_base) {
  if (last_base == nullptr) return;
#pragma GCC unroll 16
  for (size_t line = 0; line < 4 * kCount; ++line) __builtin_prefetch(start + 2048 + 64 * line);
}

/// As LaneLoader, for dwords.
template <unsigned kCount>
GCN_WIDE_MOVE bool load_lanes(const Lanes& addresses, LaneMask exec, const Bounds& bounds,
                              const Displacements& displacements, Lanes* to, uint32_t* last_base) {
  if (const std::byte* from = start_of_run<4>(addresses, exec, bounds)) {
    for (unsigned k = 0; k < kCount; ++k) {
      GCN_FOR_EACH_QUARTER(lane) {
        const __mmask16 active = quarter_of(exec, lane);
        _mm512_store_si512(&to[k][lane], _mm512_mask_loadu_epi32(load(&to[k][lane]), active,
                                                                 from + displacements[k] + 4 * lane));
      }
    }
    return true;
  }
  if (!Rows::may_describe(addresses, exec)) return false;
  const Rows rows(addresses, exec);
  const bool is_narrow = rows.lie_within(Rows::kOneRegister, bounds);
  if (!is_narrow && !rows.lie_within(Rows::kTwoRegisters, bounds)) return false;
  prefetch_ahead(rows, bounds, last_base);
  GCN_FOR_EACH_QUARTER(lane) {
    const __m512i index = _mm512_maskz_srli_epi32(0xffff, rows.distances[lane / 16], 2);
    const __mmask16 active = quarter_of(exec, lane);
    for (unsigned k = 0; k < kCount; ++k) {
      const std::byte* from = bounds.at(rows.bases[lane / 16]) + displacements[k];
      const __m512i old = load(&to[k][lane]);
      _mm512_store_si512(
          &to[k][lane],
          is_narrow ? _mm512_mask_permutexvar_epi32(old, active, index, load(from))
                    : _mm512_mask_mov_epi32(old, active,
                                            _mm512_permutex2var_epi32(load(from), index, load(from + 64))));
    }
  }
  return true;
}

/// As LaneStorer, for one dword at a time.
GCN_WIDE_MOVE bool store_lanes(const Lanes& addresses, LaneMask exec, const Bounds& bounds, unsigned repeats,
                               const Displacements& displacements, const Lanes* from, ptrdiff_t stride,
                               uint32_t* last_base) {
  std::array<std::byte*, 4> starts{};
  if (std::byte* start = start_of_run<4>(addresses, exec, bounds)) {
    starts = {start, start + 64, start + 128, start + 192};
    prefetch_after_run<1>(start, last_base);
  } else {
    if (!Rows::may_describe(addresses, exec) || bounds.alignment >= 4) return false;
    const Rows rows(addresses, exec);
    GCN_FOR_EACH_QUARTER(lane) {
      const __mmask16 active = quarter_of(exec, lane);
      if (active == 0) continue;
      const uint32_t skipped = 4 * chunks::first_of(active);
      const __m512i expected = _mm512_sub_epi32(lane_strides(4), all(skipped));
      if (_mm512_mask_cmpneq_epi32_mask(active, rows.distances[lane / 16], expected) != 0 ||
          !bounds.holds(rows.bases[lane / 16], 4 * chunks::last_of(active) - skipped)) {
        return false;
      }
      starts[lane / 16] = bounds.at(rows.bases[lane / 16]) - skipped;
    }
    prefetch_ahead(rows, bounds, last_base);
  }
  for (unsigned k = 0; k < repeats; ++k) {
    GCN_FOR_EACH_QUARTER(lane) {
      const __mmask16 active = quarter_of(exec, lane);
      if (active == 0) continue;
      std::byte* to = starts[lane / 16] + displacements[k];
      if (active == 0xffff) {
        _mm512_storeu_si512(to, load(&from[k * stride][lane]));
      } else {
        _mm512_mask_storeu_epi32(to, active, load(&from[k * stride][lane]));
      }
    }
  }
  return true;
}

// An array of vectors with 1, 2 or 4 dwords, one for each lane of a full wave. Each pass over 16 of them
// parts the even dwords from the odd ones, or joins them again.

template <unsigned kCount>
GCN_WIDE_MOVE void shuffle_passes(__m512i* rows, bool joins) {
  const __m512i first =
      joins ? _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23) : lane_strides(2);
  const __m512i second = _mm512_add_epi32(first, all(joins ? 8 : 1));
#pragma GCC unroll 2
  for (unsigned pass = 1; pass < kCount; pass *= 2) {
    __m512i old[kCount];
#pragma GCC unroll 4
    for (unsigned k = 0; k < kCount; ++k) old[k] = rows[k];
#pragma GCC unroll 2
    for (unsigned k = 0; k < kCount / 2; ++k) {
      const std::array<unsigned, 2> adjacent = {2 * k, 2 * k + 1};
      const std::array<unsigned, 2> apart = {k, k + kCount / 2};
      const std::array<unsigned, 2> from = joins ? apart : adjacent;
      const std::array<unsigned, 2> to = joins ? adjacent : apart;
      rows[to[0]] = _mm512_permutex2var_epi32(old[from[0]], first, old[from[1]]);
      rows[to[1]] = _mm512_permutex2var_epi32(old[from[0]], second, old[from[1]]);
    }
  }
}

template <unsigned kCount>
GCN_WIDE_MOVE bool load_vectors(const Lanes& addresses, LaneMask exec, const Bounds& bounds, Lanes* to,
                                const uint32_t* last_base) {
  const std::byte* from = exec == kAllLanes ? start_of_run<4 * kCount>(addresses, exec, bounds) : nullptr;
  if (from == nullptr) return false;
  prefetch_after_run<kCount>(from, last_base);
  GCN_FOR_EACH_QUARTER(lane) {
    __m512i rows[kCount];
#pragma GCC unroll 4
    for (size_t k = 0; k < kCount; ++k) rows[k] = load(from + 4 * kCount * lane + 64 * k);
    shuffle_passes<kCount>(rows, false);
#pragma GCC unroll 4
    for (size_t k = 0; k < kCount; ++k) _mm512_store_si512(&to[k][lane], rows[k]);
  }
  return true;
}

template <unsigned kCount>
GCN_WIDE_MOVE bool store_vectors(const Lanes& addresses, LaneMask exec, const Bounds& bounds,
                                 const Lanes* from, const uint32_t* last_base) {
  std::byte* to = exec == kAllLanes ? start_of_run<4 * kCount>(addresses, exec, bounds) : nullptr;
  if (to == nullptr) return false;
  prefetch_after_run<kCount>(to, last_base);
  GCN_FOR_EACH_QUARTER(lane) {
    __m512i rows[kCount];
#pragma GCC unroll 4
    for (size_t k = 0; k < kCount; ++k) rows[k] = load(&from[k][lane]);
    shuffle_passes<kCount>(rows, true);
#pragma GCC unroll 4
    for (size_t k = 0; k < kCount; ++k) _mm512_storeu_si512(to + 4 * kCount * lane + 64 * k, rows[k]);
  }
  return true;
}

}  // namespace gcn::emu::jit::wide
