// The helpers for dwords that lie side by side in memory along a workgroup's second dimension, and far apart
// along its first. They move each column of lanes at once, which also visits each cache line only once.
#include <algorithm>

#include "emu/jit/helpers/helpers.hpp"
#include "emu/jit/helpers/octets.hpp"
#include "emu/jit/helpers/runtime.hpp"

namespace gcn::emu::jit {
namespace {

/// So many rows of `kWidth` lanes are moved together.
template <unsigned kWidth>
constexpr unsigned kRowsAtOnce = std::min(kWaveSize / kWidth, 4U);

/// Calls `visit` with the first lane of each block of eight columns.
template <unsigned kWidth, class Visit>
GCN_OCTET_FUNCTION void for_each_block(Visit visit) {
#pragma GCC unroll 4
  for (unsigned block = 0; block < kWaveSize / kOctetLanes / kRowsAtOnce<kWidth>; ++block)
    visit(block * kOctetLanes / kWidth * kWidth * kRowsAtOnce<kWidth> + block * kOctetLanes % kWidth);
}

template <unsigned kWidth>
GCN_FOR_AVX2 uint64_t load_columns(const HelperCall& /*call*/, Runtime& runtime) {
  const auto* const from = runtime.pointer<std::byte>(0);
  const Lanes& offsets = runtime.lanes(1);
  Lanes& loaded = *runtime.parts[0];
  for_each_block<kWidth>([&](unsigned first) GCN_FOR_AVX2 {
    const auto column = [&](unsigned k) GCN_FOR_AVX2 {
      const std::byte* const own = from + offsets[first + k];
      return kRowsAtOnce<kWidth> == 4 ? _mm_loadu_si128(reinterpret_cast<const __m128i*>(own))
                                      : _mm_loadu_si64(own);
    };
    __m256i rows[4];
#pragma GCC unroll 4
    for (unsigned k = 0; k < 4; ++k) rows[k] = _mm256_set_m128i(column(k + 4), column(k));
    octet::transpose(rows);
#pragma GCC unroll 4
    for (unsigned k = 0; k < kRowsAtOnce<kWidth>; ++k) octet::store(&loaded[first + k * kWidth], rows[k]);
  });
  return 0;
}

template <unsigned kWidth>
GCN_FOR_AVX2 uint64_t store_columns(const HelperCall& /*call*/, Runtime& runtime) {
  auto* const to = runtime.pointer<std::byte>(0);
  const Lanes &offsets = runtime.lanes(1), &data = runtime.lanes(kFirstData);
  for_each_block<kWidth>([&](unsigned first) GCN_FOR_AVX2 {
    octet::store_lanes<4 * kRowsAtOnce<kWidth>>(to, &offsets[first],
                                                [&](unsigned k) { return &data[first + k * kWidth]; });
  });
  return 0;
}

template <unsigned kWidth>
std::optional<HelperCall> call_for_width(const MemoryAccess& access, const Pattern& pattern) {
  for (unsigned lane = kWidth; lane < kWaveSize; ++lane) {
    if (int64_t{pattern[lane]} - pattern[lane - kWidth] != sizeof(uint32_t)) return std::nullopt;
  }
  if (!access.stores()) return HelperCall{"load_columns", load_columns<kWidth>, 1};
  // The lanes change their order, and so must not meet.
  if (!pattern.are_apart(sizeof(Lanes) / kWidth, kWidth)) return std::nullopt;
  return HelperCall{"store_columns", store_columns<kWidth>, 0, true, access};
}

}  // namespace

std::optional<HelperCall> columns_call(const MemoryAccess& access, const Pattern& pattern) {
  if (access.bytes != sizeof(uint32_t) || !access.is_plain()) return std::nullopt;
  for (const auto for_width : {call_for_width<8>, call_for_width<16>, call_for_width<32>}) {
    if (const std::optional<HelperCall> call = for_width(access, pattern)) return call;
  }
  return std::nullopt;
}

}  // namespace gcn::emu::jit
