// Where each memory space puts the address of a lane.
#pragma once

#include <algorithm>

#include "emu/jit/lane_moves.hpp"
#include "emu/jit/transfer.hpp"

namespace gcn::emu::jit {

/// The bounds for addresses that have `bias` added, without wrapping, and must then fit in `size` bytes.
inline bool set_bounds(Bounds& bounds, std::byte* bytes, uint64_t size, int64_t bias,
                       const Transfer& transfer) {
  const int64_t lowest = std::max<int64_t>(-bias, 0);
  const int64_t highest = std::min<int64_t>(static_cast<int64_t>(size) - transfer.extent - bias, UINT32_MAX);
  if (lowest > highest || ((lowest | bias) & transfer.alignment) != 0) return false;
  bounds = {bytes + (lowest + bias), static_cast<uint32_t>(lowest), static_cast<uint32_t>(highest - lowest),
            transfer.alignment};
  return true;
}

/// Each space gives the 32-bit addresses of the lanes, with their bounds; or null to decline.
/// With `kWideAddress`, the caller has made sure that the high dwords are all the same.
struct InLds {
  static constexpr bool kWideAddress = false;
  static constexpr bool kWorthPrefetching = false;

  GCN_LANE_MOVE static const Lanes* locate(const Transfer& transfer, Wave& wave,
                                           const Surroundings& surroundings, bool /*stores*/, Bounds& bounds,
                                           Lanes& /*spare*/) {
    const size_t size = std::min<size_t>(
        surroundings.lds.size(), transfer.limited_by_m0 ? wave.m0() & Transfer::kM0LimitBits : UINT32_MAX);
    if (!set_bounds(bounds, surroundings.lds.data(), size, transfer.address_wraps ? 0 : transfer.offset,
                    transfer)) {
      return nullptr;
    }
    if (transfer.address_wraps) bounds.lowest = -transfer.offset;
    bounds.is_exclusive = true;
    return &wave.vgpr[transfer.address];
  }
};

/// Flat, global and addr64 instructions whose lanes all go to one buffer.
template <bool kWide, bool kDescriptor>
struct InGlobalMemory {
  static constexpr bool kWideAddress = kWide;
  static constexpr bool kWorthPrefetching = true;

  GCN_LANE_MOVE static const Lanes* locate(const Transfer& transfer, Wave& wave,
                                           const Surroundings& surroundings, bool stores, Bounds& bounds,
                                           Lanes& /*spare*/) {
    const Lanes* address = &wave.vgpr[transfer.address];
    const unsigned first = chunks::first_of(wave.exec());
    uint64_t origin = transfer.offset;
    if constexpr (kDescriptor) {
      const uint32_t* words = &wave.sgpr[transfer.base];
      if (words[1] >> 16 != 0 || (words[3] & Transfer::kDataFormatBits) == 0 ||
          (words[3] & Transfer::kAddTidBit) != 0)
        return nullptr;
      origin += transfer.scalar_offset_of(wave);
    }
    if (kDescriptor || !kWideAddress)
      origin += wave.sgpr[transfer.base] + (uint64_t{wave.sgpr[transfer.base + 1]} << 32);
    if constexpr (kWideAddress) origin += uint64_t{address[1][first]} << 32;
    const Region* region = surroundings.memory->region_at(origin + address[0][first]);
    if (region == nullptr || (stores && region->writable_begin != 0) ||
        (region->address & transfer.alignment) != 0)
      return nullptr;
    return set_bounds(bounds, region->bytes, region->size, static_cast<int64_t>(origin - region->address),
                      transfer)
               ? address
               : nullptr;
  }
};

/// Buffer instructions with the runtime's descriptor for scratch.
struct InScratch {
  static constexpr bool kWideAddress = false;
  static constexpr bool kWorthPrefetching = false;

  /// The rows of an access whose lanes all have the private address `own`, plus the offset.
  static Lanes* rows_at(uint32_t own, const Transfer& transfer, Wave& wave) {
    const uint64_t address = uint64_t{own} + static_cast<uint32_t>(transfer.offset);
    const uint64_t position = address * kWaveSize;
    std::byte* bytes = share_up_to(position + transfer.repeats * sizeof(Lanes), transfer, wave);
    if (bytes == nullptr || address % 4 != 0 || reinterpret_cast<uintptr_t>(bytes) % alignof(Lanes) != 0)
      return nullptr;
    return reinterpret_cast<Lanes*>(bytes + position);
  }

  GCN_LANE_MOVE static const Lanes* locate(const Transfer& transfer, Wave& wave,
                                           const Surroundings& /*surroundings*/, bool /*stores*/,
                                           Bounds& bounds, Lanes& positions) {
    const uint32_t highest = interleave(transfer, wave, positions);
    const uint64_t end =
        uint64_t{highest / 4} * sizeof(Lanes) + sizeof(Lanes) - 4 + highest % 4 + transfer.extent;
    std::byte* bytes = share_up_to(end, transfer, wave);
    return bytes != nullptr && set_bounds(bounds, bytes, end, 0, transfer) ? &positions : nullptr;
  }

  /// The bytes that a descriptor and a scalar offset point at, if `end` of them are in range.
  static std::byte* share_up_to(uint64_t end, const uint32_t* words, std::array<uint32_t, 2> usual,
                                uint32_t scalar_offset, Wave& wave) {
    if (words[1] >> 16 != usual[0] || words[3] != usual[1]) return nullptr;
    const uint64_t start =
        (words[0] | uint64_t{words[1] & 0xffff} << 32) + scalar_offset - wave.scratch.address();
    if (end > wave.scratch.size() || end + scalar_offset > words[2] || start % 4 != 0) return nullptr;
    return wave.scratch.reach(start, static_cast<uint32_t>(end));
  }

 private:
  static std::byte* share_up_to(uint64_t end, const Transfer& transfer, Wave& wave) {
    return share_up_to(end, &wave.sgpr[transfer.base], transfer.scratch_descriptor,
                       transfer.scalar_offset_of(wave), wave);
  }

  /// Turns private addresses into positions in the wave's share, and gives the highest active address.
  GCN_LANE_MOVE static uint32_t interleave(const Transfer& transfer, const Wave& wave, Lanes& positions) {
    using namespace chunks;
    __m256i highest = all(0);
    for (LaneMask left = wave.exec(); left != 0;) {
      const unsigned lane = take_chunk(left);
      const __m256i own = transfer.has_address ? load(&wave.vgpr[transfer.address][lane]) : all(0);
      const __m256i address = _mm256_add_epi32(own, all(transfer.offset));
      const __m256i column = _mm256_add_epi32(all(4 * lane), dword_steps()) | (address & all(3));
      store(&positions[lane], _mm256_slli_epi32(address & all(~3U), 6) | column);
      highest = _mm256_max_epu32(highest, _mm256_max_epu32(own, address) & mask_of(wave.exec(), lane));
    }
    highest = _mm256_max_epu32(highest, _mm256_permute4x64_epi64(highest, 0x4e));
    highest = _mm256_max_epu32(highest, _mm256_shuffle_epi32(highest, 0x4e));
    return static_cast<uint32_t>(
        _mm256_cvtsi256_si32(_mm256_max_epu32(highest, _mm256_shuffle_epi32(highest, 0xb1))));
  }
};

}  // namespace gcn::emu::jit
