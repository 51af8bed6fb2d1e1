// The helper for stores whose lanes lie close together, but with gaps or out of order: masked stores of
// AVX-512.
#include <immintrin.h>

#include <algorithm>
#include <ranges>
#include <span>

#include "emu/jit/helpers/helpers.hpp"
#include "emu/jit/helpers/runtime.hpp"
#include "emu/state/host_simd.hpp"

namespace gcn::emu::jit {
namespace {

constexpr uint32_t kPieceBytes = sizeof(__m512i);
/// In the order, a byte or a dword that no lane has is negative.
constexpr uint32_t kNoLane = 0x80808080;
/// Added to a lane's number, for its second byte.
constexpr uint8_t kSecondByte = kRowLanes;

template <unsigned kBytes>
GCN_FOR_AVX512 uint64_t spread(const HelperCall& call, Runtime& runtime) {
  const Lanes &offsets = runtime.lanes(1), &data = runtime.lanes(kFirstData),
              &order = runtime.lanes(kFirstData + 1);
  const uint32_t extent = call.extent;
  auto* const start = runtime.pointer<std::byte>(0);
  const LaneMask exec = runtime.arguments[2];
  for (unsigned first = 0; first < kWaveSize; first += kRowLanes) {
    const auto lanes = static_cast<__mmask16>(exec >> first);
    if (lanes == 0) continue;
    const __m512i dwords = _mm512_loadu_si512(&data[first]);
    std::byte* const to = start + offsets[first];
    for (uint32_t done = 0; done < extent; done += kPieceBytes) {
      const __m512i sources = _mm512_loadu_si512(&order[done / sizeof(uint32_t)]);
      if constexpr (kBytes == 4) {
        const __m512i is_active =
            _mm512_maskz_permutexvar_epi32(~_mm512_movepi32_mask(sources), sources, _mm512_movm_epi32(lanes));
        const __mmask16 mask = _mm512_movepi32_mask(is_active);
        _mm512_mask_storeu_epi32(to + done, mask, _mm512_maskz_permutexvar_epi32(mask, sources, dwords));
      } else {
        const auto picked = [&](__m128i bytes) GCN_FOR_AVX512 {
          return _mm512_shuffle_epi8(_mm512_maskz_broadcast_i32x4(UINT16_MAX, bytes), sources);
        };
        __m512i bytes = picked(_mm512_maskz_cvtepi32_epi8(UINT16_MAX, dwords));
        if (kBytes == 2) {
          bytes = _mm512_mask_mov_epi8(
              bytes, _mm512_test_epi8_mask(sources, _mm512_set1_epi8(kSecondByte)),
              picked(_mm512_maskz_cvtepi32_epi8(UINT16_MAX, _mm512_maskz_srli_epi32(UINT16_MAX, dwords, 8))));
        }
        _mm512_mask_storeu_epi8(to + done, _mm512_movepi8_mask(picked(_mm_movm_epi8(lanes))), bytes);
      }
    }
  }
  return 0;
}

}  // namespace

std::optional<Spread> spread_for(const MemoryAccess& access, const Pattern& pattern) {
  const unsigned bytes = access.bytes;
  if (bytes > 4 || bytes == 3 || !pattern.repeats_every(kRowLanes)) return std::nullopt;
  const auto [lowest, highest] =
      std::ranges::minmax(std::views::iota(0U, kRowLanes) |
                          std::views::transform([&](unsigned lane) { return int64_t{pattern[lane]}; }));
  const int64_t extent = highest - lowest + bytes;
  if (extent > int64_t{sizeof(Lanes)} || (bytes == 4 && pattern.bits % 4 != 0) ||
      !pattern.are_apart(bytes, kRowLanes))
    return std::nullopt;

  Spread plan{{"spread",
               bytes == 1   ? spread<1>
               : bytes == 2 ? spread<2>
                            : spread<4>,
               0, true, access},
              static_cast<int32_t>(lowest - pattern[0])};
  plan.call.extent = static_cast<uint32_t>(extent);
  plan.order.fill(kNoLane);
  const auto order = std::as_writable_bytes(std::span(plan.order));
  for (unsigned lane = 0; lane < kRowLanes; ++lane) {
    const auto place = static_cast<size_t>(pattern[lane] - lowest);
    if (bytes == 4) plan.order[place / 4] = lane;
    if (bytes != 4) order[place] = static_cast<std::byte>(lane);
    if (bytes == 2) order[place + 1] = static_cast<std::byte>(lane + kSecondByte);
  }
  return plan;
}

}  // namespace gcn::emu::jit
