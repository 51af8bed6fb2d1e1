#include "emu/check/fast/plain_access.hpp"

#include "emu/semantics/memory/operands.hpp"
#include "emu/semantics/memory/private_frame.hpp"

namespace gcn::check {

PlainAccess::PlainAccess(const emu::AccessShape& access_shape, const emu::LaneAddressing& addressing)
    : shape(access_shape),
      parts(addressing.parts),
      step(parts == 2 ? static_cast<int32_t>(addressing.offsets[1] - addressing.offsets[0]) : 0),
      addressing_(addressing),
      misalignment_(addressing.alignment - 1U) {
  if (addressing.form == emu::AddressForm::data_share) {
    space = emu::Space::lds;
  } else if (addressing.form != emu::AddressForm::pointer) {
    space = emu::Space::scratch;
    misalignment_ = 3;
  }
}

std::optional<PlainAccess> PlainAccess::of(const SiteFacts& facts, const emu::StepSettings& settings) {
  if (!facts.is_memory()) return std::nullopt;
  const emu::LaneAddressing addressing = emu::addressing_of(facts.instruction, settings);
  if (!addressing.is_plain) return std::nullopt;
  const PlainAccess plain(emu::shape_of(facts.instruction, settings), addressing);
  // Private memory is followed in whole dwords, from the start of a frame upwards.
  if (plain.space == emu::Space::scratch && (plain.shape.bytes % 4 != 0 || plain.offset() < 0))
    return std::nullopt;
  return plain;
}

bool PlainAccess::locate(const emu::Wave& wave, const LaneScans& scans, LaneAddresses& addresses) const {
  const emu::LaneMask lanes = shape.scalar ? 1 : wave.exec();
  const unsigned first = first_lane(lanes);
  if (space == emu::Space::scratch) {
    const auto frame = emu::PrivateFrame::of(wave, addressing_);
    const emu::WaveAddresses in_frame = emu::addresses_in_frame(wave, addressing_, offset());
    addresses = {lanes,
                 emu::Scratch::private_address_of(frame.start) + in_frame.origin + (*in_frame.low)[first],
                 in_frame.low, shape.bytes};
    return frame.start % sizeof(emu::Lanes) == 0 && frame.start + frame.size == wave.scratch.size() &&
           frame.size != 0;
  }
  const emu::WaveAddresses all = emu::addresses_of(wave, addressing_, offset());
  addresses = {lanes, all[first], all.low, shape.bytes};
  return emu::is_linear(wave, addressing_) &&
         (addressing_.vgpr_count != 2 ||
          scans.match(*all.high, (*all.high)[first], lanes, emu::WaveAddresses::kZeros));
}

void PlainAccess::describe(unsigned part, const LaneAddresses& addresses, const emu::Wave& wave,
                           const LaneScans& scans, emu::Access& into) const {
  static_cast<emu::AccessShape&>(into) = shape;
  if (part != 0) into.source = shape.second_source;
  into.space = space;
  into.lanes = addresses.lanes;
  emu::attach_sources(into, wave);
  scans.widen(*addresses.values, addresses.base(), addresses.first, into.address);
}

}  // namespace gcn::check
