// Where an access to private memory starts in the wave's scratch, for the usual ways of setting that up.
// Fast paths use this. Any other way is left to BufferAddressing and FlatStep.
#pragma once

#include <algorithm>
#include <cstdint>

#include "emu/semantics/memory/addressing.hpp"

namespace gcn::emu {

/// The part of a wave's Scratch that an instruction's `lane_part` counts in, as a private address.
struct PrivateFrame {
  /// A position in the Scratch, at a dword.
  uint64_t start = 0;
  /// How many bytes from there on are in range. 0 if the way is not a usual one.
  uint64_t size = 0;

  static PrivateFrame at(uint64_t guest_address, const Scratch& scratch, uint64_t most = UINT64_MAX) {
    const uint64_t position = guest_address - scratch.address();
    if (position >= scratch.size() || position % 4 != 0) return {};
    return {position, std::min(scratch.size() - position, most)};
  }

  /// For the form `buffer`.
  static PrivateFrame of_descriptor(const Scratch& scratch, const uint32_t* words, uint32_t scalar_offset,
                                    ScratchDescriptorBits expected) {
    const uint32_t records = words[2];
    if (!expected.match(words) || scalar_offset > records) return {};
    const uint64_t base = (words[0] | uint64_t{words[1]} << 32) & mask_of_bits(kDescriptorAddressBits);
    return at(base + scalar_offset, scratch, records - scalar_offset);
  }

  /// For the form `private_segment`, whose scalar part is a private address.
  static PrivateFrame of_flat_scratch(const Wave& wave, uint32_t private_address) {
    if (private_address % 4 != 0) return {};
    return at(wave.sgpr_pair(isa::kFlatScratch) + Scratch::position_of(private_address, 0), wave.scratch);
  }

  static PrivateFrame of(const Wave& wave, const LaneAddressing& addressing) {
    const WaveMachine machine{wave};
    if (addressing.form == AddressForm::private_segment)
      return of_flat_scratch(wave, static_cast<uint32_t>(scalar_part(machine, addressing)));
    return of_descriptor(wave.scratch, &wave.sgpr[addressing.base],
                         static_cast<uint32_t>(machine.scalar(addressing.scalar_offset)),
                         addressing.scratch_descriptor);
  }
};

/// The private addresses of the lanes, counted from their frame.
inline WaveAddresses addresses_in_frame(const Wave& wave, const LaneAddressing& addressing, int64_t offset) {
  const WaveMachine machine{wave};
  return WaveMachine::low_bits(lane_part(machine, addressing, offset), addressing.address_bits);
}

}  // namespace gcn::emu
