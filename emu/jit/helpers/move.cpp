// The helpers that move lanes to and from offsets that are known to be in range.
#include <algorithm>
#include <cstring>
#include <utility>

#include "emu/jit/helpers/helpers.hpp"
#include "emu/jit/helpers/octets.hpp"
#include "emu/jit/helpers/runtime.hpp"

namespace gcn::emu::jit {
namespace {

/// The scalar test comes first, since it is all that scattered lanes pay.
GCN_OCTET_FUNCTION bool step_by(const uint32_t* offsets, int bytes) {
  return offsets[7] - offsets[0] == 7U * bytes &&
         octet::is_zero(_mm256_add_epi32(octet::all(offsets[0]), octet::stepping_by(bytes)) ^
                        octet::load(offsets));
}

template <unsigned kBytes>
GCN_OCTET_FUNCTION __m256i broadcast(const std::byte* from) {
  std::conditional_t<kBytes == 1, int8_t, std::conditional_t<kBytes == 2, int16_t, int32_t>> element;
  std::memcpy(&element, from, kBytes);
  if constexpr (kBytes == 1) return _mm256_set1_epi8(element);
  if constexpr (kBytes == 2) return _mm256_set1_epi16(element);
  return _mm256_set1_epi32(element);
}

// Broadcasts and blends are as fast as vpgatherdd at its best, and that is slow on many CPUs.
template <unsigned kBytes, bool kMayBeConsecutive>
GCN_OCTET_FUNCTION __m256i gather_octet(const std::byte* from, const uint32_t* offsets) {
  if (kMayBeConsecutive && step_by(offsets, kBytes)) {
    if (kBytes == 1) return _mm256_cvtepu8_epi32(_mm_loadu_si64(from + offsets[0]));
    if (kBytes == 2)
      return _mm256_cvtepu16_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from + offsets[0])));
    return octet::load(from + offsets[0]);
  }
  const auto lane = [=](unsigned k) GCN_FOR_AVX2 { return broadcast<kBytes>(from + offsets[k]); };
  const __m256i low = _mm256_blend_epi32(_mm256_blend_epi32(lane(0), lane(1), 0x02),
                                         _mm256_blend_epi32(lane(2), lane(3), 0x08), 0x0c);
  const __m256i high = _mm256_blend_epi32(_mm256_blend_epi32(lane(4), lane(5), 0x20),
                                          _mm256_blend_epi32(lane(6), lane(7), 0x80), 0xc0);
  return _mm256_blend_epi32(low, high, 0xf0);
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
GCN_OCTET_FUNCTION __m128i load_dwords(const std::byte* from) {
  if (kBytes == 16) return _mm_loadu_si128(reinterpret_cast<const __m128i*>(from));
  const __m128i pair = _mm_loadu_si64(from);
  return kBytes == 8 ? pair : _mm_blend_epi32(pair, _mm256_castsi256_si128(broadcast<4>(from + 8)), 4);
}

template <unsigned kBytes>
GCN_OCTET_FUNCTION void store_dwords(std::byte* to, __m128i dwords) {
  if (kBytes == 16) return _mm_storeu_si128(reinterpret_cast<__m128i*>(to), dwords);
  _mm_storeu_si64(to, dwords);
  if (kBytes == 12) _mm_storeu_si32(to + 8, _mm_srli_si128(dwords, 8));
}

template <unsigned kBytes, bool kMayBeConsecutive>
GCN_FOR_AVX2 uint64_t gather(const HelperCall& /*call*/, Runtime& runtime) {
  const auto* const from = runtime.pointer<const std::byte>(0);
  const Lanes& offsets = runtime.lanes(1);
  const std::array<Lanes*, 4> parts = runtime.parts;
  octet::for_each_with_mask(runtime.arguments[2], [&](unsigned first, __m256i /*active*/) GCN_FOR_AVX2 {
    const uint32_t* const own = &offsets[first];
    if constexpr (kBytes <= 4) {
      octet::store(&(*parts[0])[first], gather_octet<kBytes, kMayBeConsecutive>(from, own));
    } else {
      __m256i rows[4];
#pragma GCC unroll 4
      for (unsigned k = 0; k < 4; ++k)
        rows[k] =
            _mm256_set_m128i(load_dwords<kBytes>(from + own[k + 4]), load_dwords<kBytes>(from + own[k]));
      transpose(rows);
#pragma GCC unroll 4
      for (unsigned k = 0; k < kBytes / 4; ++k) octet::store(&(*parts[k])[first], rows[k]);
    }
  });
  return 0;
}

template <unsigned kBytes>
GCN_OCTET_FUNCTION void store_consecutive(std::byte* to, __m256i dwords) {
  if (kBytes == 4) return octet::store(to, dwords);
  const __m256i low = dwords & octet::all(kBytes == 1 ? 0xff : 0xffff);
  const __m128i words = _mm_packus_epi32(_mm256_castsi256_si128(low), _mm256_extracti128_si256(low, 1));
  if (kBytes == 2) return _mm_storeu_si128(reinterpret_cast<__m128i*>(to), words);
  _mm_storeu_si64(to, _mm_packus_epi16(words, words));
}

/// Where lanes meet, the highest wins.
template <unsigned kBytes, bool kIsConsecutive>
GCN_FOR_AVX2 uint64_t scatter(const HelperCall& /*call*/, Runtime& runtime) {
  constexpr unsigned kDwords = (kBytes + 3) / 4;
  auto* const to = runtime.pointer<std::byte>(0);
  const Lanes& offsets = runtime.lanes(1);
  const LaneMask exec = runtime.arguments[2];
  std::array<const uint32_t*, kDwords> data;
  for (unsigned k = 0; k < kDwords; ++k) data[k] = runtime.lanes(kFirstData + k).data();
  const auto store_lane = [&](unsigned lane) {
    std::byte* const own = to + offsets[lane];
    for (unsigned k = 0; k < kDwords; ++k) std::memcpy(own + 4 * k, &data[k][lane], std::min(kBytes, 4U));
  };
  if (kIsConsecutive && exec == kAllLanes) {
#pragma GCC unroll 8
    for (unsigned first = 0; first < kWaveSize; first += kOctetLanes)
      store_consecutive<kBytes>(to + offsets[first], octet::load(&data[0][first]));
    return 0;
  }
  LaneMask left = exec;
  // Whole octets from the lowest on. Behind the first partial one, lanes go singly, to keep their order.
  for (unsigned first = std::countr_zero(left) & -kOctetLanes;
       left != 0 && octet::bits_of(left, first) == 0xff; first += kOctetLanes) {
    left ^= LaneMask{0xff} << first;
    if constexpr (kBytes > 4) {
      __m256i rows[4];
#pragma GCC unroll 4
      for (unsigned k = 0; k < 4; ++k) rows[k] = octet::load(&data[k % kDwords][first]);
      transpose(rows);
#pragma GCC unroll 8
      for (unsigned k = 0; k < kOctetLanes; ++k)
        store_dwords<kBytes>(to + offsets[first + k], k < 4 ? _mm256_castsi256_si128(rows[k % 4])
                                                            : _mm256_extracti128_si256(rows[k % 4], 1));
    } else if (kIsConsecutive || step_by(&offsets[first], kBytes)) {
      store_consecutive<kBytes>(to + offsets[first], octet::load(&data[0][first]));
    } else {
#pragma GCC unroll 8
      for (unsigned k = 0; k < kOctetLanes; ++k) store_lane(first + k);
    }
  }
  for_each_lane(left, store_lane);
  return 0;
}

template <unsigned kBytes>
HelperCall::Function copy_of(bool stores, Octets octets) {
  if (stores) return octets == Octets::consecutive ? scatter<kBytes, kBytes <= 4> : scatter<kBytes, false>;
  return octets == Octets::unknown ? gather<kBytes, kBytes <= 4> : gather<kBytes, false>;
}

template <unsigned... kSizes>
HelperCall::Function copy_for(const MemoryAccess& access, Octets octets) {
  HelperCall::Function function = nullptr;
  ((function = access.bytes == kSizes ? copy_of<kSizes>(access.stores(), octets) : function), ...);
  return function;
}

}  // namespace

HelperCall move_call(const MemoryAccess& access, Octets octets) {
  if (access.shape.kind == AccessKind::atomic) return update_call(access);
  return {access.stores() ? "scatter" : "gather", copy_for<1, 2, 4, 8, 12, 16>(access, octets),
          static_cast<uint8_t>(access.stores() ? 0 : access.dwords()), access.stores(), access};
}

}  // namespace gcn::emu::jit
