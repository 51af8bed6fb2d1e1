// The bounds that each memory space sets to the lanes of an AccessPlan.
#pragma once

#include <algorithm>

#include "emu/jit/helpers/access_plan.hpp"
#include "emu/jit/helpers/avx2_moves.hpp"
#include "emu/semantics/memory/private_frame.hpp"

namespace gcn::emu::jit {

/// The bounds for addresses that have `bias` added, without wrapping, and must then fit in `size` bytes.
inline bool set_bounds(Bounds& bounds, std::byte* bytes, uint64_t size, int64_t bias,
                       const AccessPlan& plan) {
  const int64_t lowest = std::max<int64_t>(-bias, 0);
  const int64_t highest = std::min<int64_t>(static_cast<int64_t>(size) - plan.extent - bias, UINT32_MAX);
  if (lowest > highest || ((lowest | bias) & plan.alignment) != 0) return false;
  bounds = {bytes + (lowest + bias), static_cast<uint32_t>(lowest), static_cast<uint32_t>(highest - lowest),
            plan.alignment};
  return true;
}

/// Each space gives a dword for each lane, with the bounds for those; or null to bail out.
/// With `kWideAddress`, the caller has made sure that the lanes' high dwords are all the same.
struct InLds {
  static constexpr bool kWideAddress = false;
  static constexpr bool kWorthPrefetching = false;

  GCN_LANE_MOVE static const Lanes* locate(const AccessPlan& plan, Wave& wave,
                                           const Surroundings& surroundings, bool /*stores*/, Bounds& bounds,
                                           Lanes& /*spare*/) {
    const LaneAddressing& addressing = plan.addressing;
    // A DS instruction has no scalar part, and looking for one would slow a table look-up.
    const WaveMachine machine{wave};
    const WaveAddresses addresses = lane_part(machine, addressing, plan.offset);
    const size_t size = std::min<size_t>(surroundings.lds.size(), addressing.lds_limit(wave));
    const auto bias = static_cast<int64_t>(addresses.origin);
    // Bounds subtract `lowest` in 32 bits, which wraps as the address does.
    if (!set_bounds(bounds, surroundings.lds.data(), size, addressing.wraps_as_dword() ? 0 : bias, plan))
      return nullptr;
    if (addressing.wraps_as_dword()) bounds.lowest = static_cast<uint32_t>(-bias);
    bounds.is_exclusive = true;
    return addresses.low;
  }
};

/// Pointers that all go to one buffer. An address that has wrapped around lies in none.
template <bool kWide>
struct InGlobalMemory {
  static constexpr bool kWideAddress = kWide;
  static constexpr bool kWorthPrefetching = true;

  GCN_LANE_MOVE static const Lanes* locate(const AccessPlan& plan, Wave& wave,
                                           const Surroundings& surroundings, bool stores, Bounds& bounds,
                                           Lanes& /*spare*/) {
    if (!is_linear(wave, plan.addressing)) return nullptr;
    const WaveAddresses addresses = addresses_of(wave, plan.addressing, plan.offset);
    const unsigned first = chunks::first_of(wave.exec());
    const uint64_t address = addresses[first];
    const Region* region = surroundings.memory->region_at(address);
    if (region == nullptr || (stores && region->writable_begin != 0) ||
        (region->address & plan.alignment) != 0)
      return nullptr;
    const auto bias = static_cast<int64_t>(address - region->address - (*addresses.low)[first]);
    return set_bounds(bounds, region->bytes, region->size, bias, plan) ? addresses.low : nullptr;
  }
};

struct InScratch {
  static constexpr bool kWideAddress = false;
  static constexpr bool kWorthPrefetching = false;

  /// The host bytes of the frame, if `end` of them are in range.
  static std::byte* reach(const PrivateFrame& frame, uint64_t end, Wave& wave) {
    return end <= frame.size ? wave.scratch.reach(frame.start, static_cast<uint32_t>(end)) : nullptr;
  }

  /// For an access whose lanes all have one private address. Its dwords are laid out as VGPRs are.
  static Lanes* dwords_at(uint64_t address, const AccessPlan& plan, Wave& wave) {
    const uint64_t position = Scratch::position_of(address, 0);
    std::byte* bytes =
        reach(PrivateFrame::of(wave, plan.addressing), position + plan.repeats * sizeof(Lanes), wave);
    if (bytes == nullptr || address % 4 != 0 || reinterpret_cast<uintptr_t>(bytes) % alignof(Lanes) != 0)
      return nullptr;
    return reinterpret_cast<Lanes*>(bytes + position);
  }

  GCN_LANE_MOVE static const Lanes* locate(const AccessPlan& plan, Wave& wave,
                                           const Surroundings& /*surroundings*/, bool /*stores*/,
                                           Bounds& bounds, Lanes& positions) {
    const WaveAddresses in_frame = addresses_in_frame(wave, plan.addressing, plan.offset);
    Lanes addresses;
    for (unsigned lane = 0; lane < kWaveSize; ++lane)
      addresses[lane] = static_cast<uint32_t>(in_frame.origin) + (*in_frame.low)[lane];
    for (unsigned lane = 0; lane < kWaveSize; ++lane)
      positions[lane] = Scratch::position_of<uint32_t>(addresses[lane], lane);
    const uint64_t end =
        Scratch::position_of(highest_of(addresses, wave.exec()), kWaveSize - 1) + plan.extent;
    std::byte* bytes = reach(PrivateFrame::of(wave, plan.addressing), end, wave);
    return bytes != nullptr && set_bounds(bounds, bytes, end, 0, plan) ? &positions : nullptr;
  }

 private:
  GCN_LANE_MOVE static uint32_t highest_of(const Lanes& values, LaneMask exec) {
    using namespace chunks;
    __m256i highest = all(0);
    for (LaneMask left = exec; left != 0;) {
      const unsigned lane = take_chunk(left);
      highest = _mm256_max_epu32(highest, load(&values[lane]) & mask_of(exec, lane));
    }
    highest = _mm256_max_epu32(highest, _mm256_permute4x64_epi64(highest, 0x4e));
    highest = _mm256_max_epu32(highest, _mm256_shuffle_epi32(highest, 0x4e));
    return static_cast<uint32_t>(
        _mm256_cvtsi256_si32(_mm256_max_epu32(highest, _mm256_shuffle_epi32(highest, 0xb1))));
  }
};

}  // namespace gcn::emu::jit
