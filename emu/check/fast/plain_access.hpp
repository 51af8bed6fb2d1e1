// The plain memory instructions, whose addresses the checker asks for before they run. Where it finds that
// the hardware would neither round nor drop a lane, the instruction can run unobserved and make no record.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "emu/check/footprint.hpp"
#include "emu/check/site_facts.hpp"
#include "emu/semantics/memory/addressing.hpp"
#include "emu/semantics/memory/private_frame.hpp"

namespace gcn::check {

/// Where the addresses of an instruction come from, and what they were when it was last located.
struct AddressSource {
  /// That of its part.
  int64_t offset = 0;
  /// Of its VGPR, or the lower of its two. Null unless that is strided: see emu::StridedRegister.
  const emu::Lanes* distances = nullptr;
  /// The upper of the two is the same in all lanes, and stored only in lane 0.
  bool has_uniform_top = false;
  /// What the first active lane has in the lower.
  uint32_t first_value = 0;
};

class PlainAccess {
 public:
  /// The fast path is compiled once for each.
  enum class Way : uint8_t { lds, pointer, scalar, scratch };

  static constexpr emu::Space space_of(Way way) {
    return way == Way::lds ? emu::Space::lds : way == Way::scratch ? emu::Space::scratch : emu::Space::global;
  }

  static std::optional<PlainAccess> of(const SiteFacts& facts, const emu::StepSettings& settings);

  AddressSource source_given(std::span<const emu::StridedRegister> strided, unsigned part) const;
  /// Whether it has an address or data in that VGPR, which an AddressSource cannot stand for.
  bool needs_lanes_of(const emu::StridedRegister& vgpr) const;

  /// In scratch they are private addresses. False where a descriptor is unusual, or the lanes are 4 GiB
  /// apart. The wave must have an active lane, and `kWay` be its own.
  template <Way kWay>
  bool locate(const emu::Wave& wave, const LaneScans& scans, AddressSource& source,
              LaneAddresses& addresses) const;

  int64_t offset() const { return addressing_.offsets[0]; }
  uint32_t lds_limit(const emu::Wave& wave, uint32_t lds_bytes) const {
    return std::min(lds_bytes, addressing_.lds_limit(wave));
  }

  /// Whether the lanes of the two have the same Arrangement, if their first ones are whole dwords apart.
  bool lies_like(const PlainAccess& other) const {
    const isa::RegisterRange& own = shape.address_registers[0];
    const isa::RegisterRange& others = other.shape.address_registers[0];
    return space == other.space && shape.scalar == other.shape.scalar && shape.bytes == other.shape.bytes &&
           own.count == others.count && own.first == others.first;
  }

  /// Whether each lane is aligned, and is where LaneAddresses says: no 32-bit sum has wrapped.
  template <Way kWay>
  bool is_sound(const AddressSource& source, const LaneAddresses& addresses, const LaneSpan& span) const {
    if (((addresses.first | span.bits) & misalignment_) != 0) return false;
    if (kWay == Way::scalar) return true;
    const int64_t base = source.first_value;
    return (base + span.lowest >= 0 && base + span.highest <= UINT32_MAX) ||
           (kWay == Way::lds && addressing_.wraps_as_dword());
  }

  /// The record that the instruction would have made.
  void describe(unsigned part, const LaneAddresses& addresses, const emu::Wave& wave, const LaneScans& scans,
                emu::Access& into) const;

  Way way = Way::pointer;
  emu::Space space = emu::Space::global;
  emu::AccessShape shape;
  /// read2 and write2 have two.
  unsigned parts = 1;
  /// From the first part to the second.
  int32_t step = 0;

 private:
  PlainAccess(const emu::AccessShape& access_shape, const emu::LaneAddressing& addressing);

  template <Way kWay>
  bool locate_by(const emu::LaneAddressing& known, const emu::Wave& wave, const LaneScans& scans,
                 AddressSource& source, LaneAddresses& addresses) const;

  emu::LaneAddressing addressing_;
  /// A pointer with no descriptor and no scalar offset, as compilers mostly have it.
  bool is_bare_pointer_;
  /// Bits that must be clear in an address.
  uint32_t misalignment_;
};

/// Computes the address of one lane, whose VGPRs have been read: see emu::lane_address.
struct OneLaneMachine : emu::WaveMachine {
  uint64_t value;

  uint64_t vgprs(unsigned /*first*/, unsigned /*count*/) const { return value; }
  static uint64_t low_bits(uint64_t sum, unsigned count) { return sum & emu::mask_of_bits(count); }
};

template <PlainAccess::Way kWay>
bool PlainAccess::locate(const emu::Wave& wave, const LaneScans& scans, AddressSource& source,
                         LaneAddresses& addresses) const {
  if constexpr (kWay == Way::scratch) {
    const auto frame = emu::PrivateFrame::of(wave, addressing_);
    const emu::WaveAddresses in_frame = emu::addresses_in_frame(wave, addressing_, source.offset);
    source.first_value = (*in_frame.low)[first_lane(wave.exec())];
    addresses = {wave.exec(),
                 emu::Scratch::private_address_of(frame.start) + in_frame.origin + source.first_value,
                 in_frame.low, shape.bytes};
    return frame.start % sizeof(emu::Lanes) == 0 && frame.start + frame.size == wave.scratch.size() &&
           frame.size != 0;
  }
  if (kWay != Way::lds && !is_bare_pointer_) [[unlikely]] {
    return locate_by<kWay>(addressing_, wave, scans, source, addresses);
  }
  // This is the same, but lets the C++ compiler leave out what the way does not have.
  const emu::LaneAddressing known{
      .form = kWay == Way::lds ? emu::AddressForm::data_share : emu::AddressForm::pointer,
      .vgpr_count = kWay == Way::lds      ? uint8_t{1}
                    : kWay == Way::scalar ? uint8_t{0}
                                          : addressing_.vgpr_count,
      .base_bits =
          kWay == Way::lds || (kWay == Way::pointer && addressing_.base_bits == 0) ? uint8_t{0} : uint8_t{64},
      .address_bits = kWay == Way::lds ? addressing_.address_bits : uint8_t{64},
      .vgpr = addressing_.vgpr,
      .base = addressing_.base};
  return locate_by<kWay>(known, wave, scans, source, addresses);
}

template <PlainAccess::Way kWay>
bool PlainAccess::locate_by(const emu::LaneAddressing& known, const emu::Wave& wave, const LaneScans& scans,
                            AddressSource& source, LaneAddresses& addresses) const {
  const emu::LaneMask lanes = kWay == Way::scalar ? 1 : wave.exec();
  const unsigned first = first_lane(lanes);
  const emu::Lanes* values = &emu::WaveAddresses::kZeros;
  OneLaneMachine machine{{wave}, 0};
  if (kWay != Way::scalar && known.vgpr_count != 0) {
    const emu::Lanes* const low = &wave.vgpr[known.vgpr];
    values = source.distances != nullptr ? source.distances : low;
    machine.value = source.first_value = (*values)[first] + (source.distances != nullptr ? (*low)[0] : 0);
    if (known.vgpr_count == 2) {
      const uint32_t top = low[1][source.has_uniform_top ? 0 : first];
      if (!source.has_uniform_top && !scans.match(low[1], top, lanes, emu::WaveAddresses::kZeros))
        return false;
      machine.value |= uint64_t{top} << 32;
    }
  }
  addresses = {lanes, emu::lane_address(machine, known, source.offset), values, shape.bytes};
  return emu::is_linear(wave, known);
}

}  // namespace gcn::check
