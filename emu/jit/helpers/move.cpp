// The helpers that move lanes: among each other, and to offsets that are known to be in range.
#include <algorithm>
#include <cstring>
#include <utility>

#include "emu/jit/helpers/helpers.hpp"
#include "emu/jit/helpers/octets.hpp"
#include "emu/jit/helpers/runtime.hpp"
#include "emu/semantics/memory/addressing.hpp"

namespace gcn::emu::jit {
namespace {

/// The scalar test comes first, since it is all that scattered lanes pay.
GCN_OCTET_FUNCTION bool step_by(const uint32_t* offsets, int bytes) {
  return int64_t{offsets[7]} - offsets[0] == int64_t{7} * bytes &&
         octet::is_zero(_mm256_add_epi32(octet::all(offsets[0]), octet::stepping_by(bytes)) ^
                        octet::load(offsets));
}

uint64_t shuffle(const HelperCall& /*call*/, Runtime& runtime) {
  const Lanes &values = runtime.lanes(0), &offsets = runtime.lanes(1);
  Lanes& result = *runtime.parts[0];
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kWaveSize; ++lane) result[lane] = values[offsets[lane] / 4 % kWaveSize];
  return 0;
}

template <unsigned kBytes>
GCN_OCTET_FUNCTION void store_consecutive(std::byte* to, __m256i dwords) {
  if (kBytes == 4) return octet::store(to, dwords);
  if constexpr (kBytes == 3) {
    const __m128i kWithoutTops = _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, -1, -1, -1, -1);
    const __m256i halves = _mm256_shuffle_epi8(dwords, _mm256_set_m128i(kWithoutTops, kWithoutTops));
    const __m128i upper = _mm256_extracti128_si256(halves, 1);
    octet::store_dwords<16>(to, _mm256_castsi256_si128(halves) | _mm_slli_si128(upper, 12));
    return octet::store_dwords<8>(to + 16, _mm_srli_si128(upper, 4));
  }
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
    // Another thread must not see half of a qword.
    if constexpr (kBytes == 8)
      return _mm_storeu_si64(own, _mm_setr_epi32(data[0][lane], data[1][lane], 0, 0));
    for (unsigned k = 0; k < kDwords; ++k) std::memcpy(own + 4 * k, &data[k][lane], std::min(kBytes, 4U));
  };
  if (kIsConsecutive && exec == kAllLanes) {
#pragma GCC unroll 8
    for (unsigned first = 0; first < kWaveSize; first += kOctetLanes)
      store_consecutive<kBytes>(to + offsets[first], octet::load(&data[0][first]));
    return 0;
  }
  if (kIsConsecutive && kBytes == 4) {
    octet::for_each(exec, [&](unsigned first) GCN_FOR_AVX2 {
      const __m256i dwords = octet::load(&data[0][first]);
      // A masked store is slow, but less so than a loop whose length the host mispredicts.
      if (octet::bits_of(exec, first) == 0xff) return octet::store(to + offsets[first], dwords);
      _mm256_maskstore_epi32(reinterpret_cast<int*>(to + offsets[first]), octet::mask_of(exec, first),
                             dwords);
    });
    return 0;
  }
  LaneMask left = exec;
  // Whole octets from the lowest on. Behind the first partial one, lanes go singly, to keep their order.
  for (unsigned first = std::countr_zero(left) & -kOctetLanes;
       left != 0 && octet::bits_of(left, first) == 0xff; first += kOctetLanes) {
    left ^= LaneMask{0xff} << first;
    if constexpr (kBytes > 4) {
      octet::store_lanes<kBytes>(to, &offsets[first], [&](unsigned k) { return &data[k][first]; });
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

/// Only the wave has these dwords, and so it may write back the bytes that stay.
GCN_FOR_AVX2 uint64_t store_private_bytes(const HelperCall& call, Runtime& runtime) {
  auto* const dwords = runtime.pointer<Lanes>(0);
  const auto first_bit = static_cast<uint32_t>(runtime.arguments[1]);
  const LaneMask exec = runtime.arguments[2];
  if (exec == 0) return 0;
  const uint64_t written = mask_of_bits(8 * call.access.element_bytes()) << first_bit;
  const auto insert = [&](Lanes& to, const Lanes& data, uint32_t bits, auto align) GCN_FOR_AVX2 {
    octet::for_all(exec, [&](unsigned first, __m256i active) GCN_FOR_AVX2 {
      const __m256i old = octet::load(&to[first]), changed = align(octet::load(&data[first])) ^ old;
      octet::store(&to[first], old ^ (changed & active & octet::all(bits)));
    });
  };
  const __m256i up = octet::all(first_bit), down = octet::all(32 - first_bit);
  for (unsigned k = 0; k < call.access.dwords(); ++k) {
    const Lanes& data = runtime.lanes(kFirstData + k);
    insert(dwords[k], data, static_cast<uint32_t>(written),
           [&](__m256i eight) GCN_FOR_AVX2 { return _mm256_sllv_epi32(eight, up); });
    if (written >> 32 == 0) continue;
    insert(dwords[k + 1], data, written >> 32,
           [&](__m256i eight) GCN_FOR_AVX2 { return _mm256_srlv_epi32(eight, down); });
  }
  return 0;
}

template <unsigned... kSizes>
HelperCall::Function scatter_for(unsigned bytes, bool is_consecutive) {
  HelperCall::Function function = nullptr;
  ((function = bytes != kSizes  ? function
               : is_consecutive ? scatter<kSizes, kSizes <= 4>
                                : scatter<kSizes, false>),
   ...);
  return function;
}

}  // namespace

HelperCall shuffle_call() { return {"shuffle", shuffle, 1}; }

HelperCall scatter_call(const MemoryAccess& access, bool is_consecutive) {
  return {"scatter", scatter_for<1, 2, 3, 4, 8, 12, 16>(access.bytes, is_consecutive), 0, true, access};
}

HelperCall store_private_bytes_call(const MemoryAccess& access) {
  return {"store_private_bytes", store_private_bytes, 0, true, access};
}

}  // namespace gcn::emu::jit
