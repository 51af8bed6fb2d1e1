#include "emu/check/fast/plain_access.hpp"

#include "emu/semantics/memory/operands.hpp"

namespace gcn::check {

PlainAccess::PlainAccess(const emu::AccessShape& access_shape, const emu::LaneAddressing& addressing)
    : shape(access_shape),
      parts(addressing.parts),
      step(parts == 2 ? static_cast<int32_t>(addressing.offsets[1] - addressing.offsets[0]) : 0),
      addressing_(addressing),
      is_bare_pointer_(addressing.address_bits == 64 &&
                       (addressing.base_bits == 64 || (addressing.base_bits == 0 && !shape.scalar)) &&
                       addressing.scalar_offset.kind == emu::ScalarSource::Kind::constant &&
                       addressing.scalar_offset.constant == 0),
      misalignment_(addressing.alignment - 1U) {
  if (addressing.form == emu::AddressForm::data_share) {
    way = Way::lds;
  } else if (addressing.form != emu::AddressForm::pointer) {
    way = Way::scratch;
    misalignment_ = 3;
  } else if (shape.scalar) {
    way = Way::scalar;
  }
  space = space_of(way);
}

std::optional<PlainAccess> PlainAccess::of(const SiteFacts& facts, const emu::StepSettings& settings) {
  if (!facts.is_memory()) return std::nullopt;
  const emu::LaneAddressing addressing = emu::addressing_of(facts.instruction, settings);
  if (!addressing.is_direct || addressing.coherent) return std::nullopt;
  const PlainAccess plain(emu::shape_of(facts.instruction, settings), addressing);
  // The ways have no room for others.
  if (plain.way == Way::lds && addressing.vgpr_count != 1) return std::nullopt;
  if (plain.way == Way::scratch && plain.shape.kind == emu::AccessKind::atomic) return std::nullopt;
  if (plain.way == Way::scalar && plain.shape.writes()) return std::nullopt;
  // Private memory is followed in whole dwords, from the start of a frame upwards.
  if (plain.space == emu::Space::scratch && (plain.shape.bytes % 4 != 0 || plain.offset() < 0))
    return std::nullopt;
  return plain;
}

AddressSource PlainAccess::source_given(std::span<const emu::StridedRegister> strided, unsigned part) const {
  AddressSource source{addressing_.offsets[part]};
  if (addressing_.vgpr_count == 0) source.distances = &emu::WaveAddresses::kZeros;
  if (addressing_.vgpr_count == 0 || way == Way::scratch) return source;
  for (const auto& [index, distances] : strided) {
    if (index == addressing_.vgpr)
      source.distances = distances != nullptr ? distances : &emu::WaveAddresses::kZeros;
    source.has_uniform_top |=
        addressing_.vgpr_count == 2 && index == addressing_.vgpr + 1 && distances == nullptr;
  }
  return source;
}

bool PlainAccess::needs_lanes_of(const emu::StridedRegister& vgpr) const {
  const auto is_sent = [&vgpr](const emu::RegisterBytes& data) {
    return data && data.register_of(0) <= vgpr.index && vgpr.index <= data.register_of(data.count - 1);
  };
  if (is_sent(shape.source) || is_sent(shape.second_source)) return true;
  if (vgpr.index < addressing_.vgpr || vgpr.index >= addressing_.vgpr + addressing_.vgpr_count) return false;
  return way == Way::scratch || (vgpr.index != addressing_.vgpr && vgpr.distances != nullptr);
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
