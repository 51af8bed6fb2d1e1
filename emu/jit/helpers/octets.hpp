// What the helpers do with eight lanes, in one AVX2 register. Hosts with AVX-512 use the same.
#pragma once

#include <immintrin.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "emu/jit/ir/pattern.hpp"
#include "emu/state/host_simd.hpp"

#define GCN_OCTET_FUNCTION GCN_FOR_AVX2 inline

namespace gcn::emu::jit {

/// By the bits of eight lanes: a byte of all ones or all zeros for each. AVX2 has no mask registers, and this
/// widens the bits in one instruction where arithmetic takes three.
inline constexpr std::array<uint64_t, 256> kLaneBytes = [] {
  std::array<uint64_t, 256> table{};
  for (unsigned bits = 0; bits < table.size(); ++bits) {
    for (unsigned lane = 0; lane < kOctetLanes; ++lane)
      table[bits] |= (bits >> lane & 1) * (0xffULL << 8 * lane);
  }
  return table;
}();

namespace octet {

GCN_OCTET_FUNCTION __m256i load(const void* from) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(from));
}
GCN_OCTET_FUNCTION void store(void* to, __m256i value) {
  _mm256_storeu_si256(static_cast<__m256i*>(to), value);
}
GCN_OCTET_FUNCTION __m256i all(uint32_t value) { return _mm256_set1_epi32(static_cast<int>(value)); }
GCN_OCTET_FUNCTION bool is_zero(__m256i value) { return _mm256_testz_si256(value, value) != 0; }
GCN_OCTET_FUNCTION __m256i stepping_by(int bytes) {
  return _mm256_setr_epi32(0, bytes, 2 * bytes, 3 * bytes, 4 * bytes, 5 * bytes, 6 * bytes, 7 * bytes);
}

/// Of the two 4 x 4 blocks of dwords.
GCN_OCTET_FUNCTION void transpose(__m256i* rows) {
  const __m256i a = _mm256_unpacklo_epi32(rows[0], rows[1]), b = _mm256_unpackhi_epi32(rows[0], rows[1]);
  const __m256i c = _mm256_unpacklo_epi32(rows[2], rows[3]), d = _mm256_unpackhi_epi32(rows[2], rows[3]);
  rows[0] = _mm256_unpacklo_epi64(a, c);
  rows[1] = _mm256_unpackhi_epi64(a, c);
  rows[2] = _mm256_unpacklo_epi64(b, d);
  rows[3] = _mm256_unpackhi_epi64(b, d);
}

template <unsigned kBytes>
GCN_OCTET_FUNCTION void store_dwords(std::byte* to, __m128i dwords) {
  if (kBytes == 16) return _mm_storeu_si128(reinterpret_cast<__m128i*>(to), dwords);
  _mm_storeu_si64(to, dwords);
  if (kBytes == 12) _mm_storeu_si32(to + 8, _mm_srli_si128(dwords, 8));
}

/// Stores 8, 12 or 16 bytes for each of eight lanes. `dwords_of(k)` points at their dwords number k.
template <unsigned kBytes, class DwordsOf>
GCN_OCTET_FUNCTION void store_lanes(std::byte* to, const uint32_t* offsets, DwordsOf dwords_of) {
  __m256i rows[4];
#pragma GCC unroll 4
  for (unsigned k = 0; k < 4; ++k) rows[k] = load(dwords_of(k % (kBytes / 4)));
  transpose(rows);
#pragma GCC unroll 8
  for (unsigned k = 0; k < kOctetLanes; ++k)
    store_dwords<kBytes>(to + offsets[k], k < 4 ? _mm256_castsi256_si128(rows[k % 4])
                                                : _mm256_extracti128_si256(rows[k % 4], 1));
}

inline uint8_t bits_of(LaneMask lanes, unsigned first) { return static_cast<uint8_t>(lanes >> first); }
GCN_OCTET_FUNCTION __m256i mask_of(LaneMask lanes, unsigned first) {
  return _mm256_cvtepi8_epi32(_mm_loadu_si64(&kLaneBytes[bits_of(lanes, first)]));
}

/// Calls `visit` with the first lane of each octet that has one of `lanes`.
template <class Visit>
GCN_OCTET_FUNCTION void for_each(LaneMask lanes, Visit visit) {
  while (lanes != 0) {
    const unsigned first = std::countr_zero(lanes) & -kOctetLanes;
    lanes &= ~(LaneMask{0xff} << first);
    visit(first);
  }
}

/// Calls `visit` with the first lane of every octet, and with those of `lanes` that it has.
template <class Visit>
GCN_OCTET_FUNCTION void for_all(LaneMask lanes, Visit visit) {
  if (lanes == kAllLanes) {
#pragma GCC unroll 8
    for (unsigned first = 0; first < kWaveSize; first += kOctetLanes) visit(first, all(UINT32_MAX));
    return;
  }
#pragma GCC unroll 8
  for (unsigned first = 0; first < kWaveSize; first += kOctetLanes) visit(first, mask_of(lanes, first));
}

}  // namespace octet
}  // namespace gcn::emu::jit
