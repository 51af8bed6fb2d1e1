#include "emu/check/fast/plain_access.hpp"

#include <algorithm>
#include <bit>

#include "emu/check/names.hpp"
#include "emu/semantics/memory/descriptors.hpp"

namespace gcn::check {

PlainAccess::PlainAccess(const isa::Instruction& instruction, const emu::StepSettings& settings)
    : shape(emu::shape_of(instruction, settings)),
      scalar_offset_(emu::ScalarSource::of(instruction.soffset, settings)),
      offset_(instruction.offset) {}

std::optional<PlainAccess> PlainAccess::of(const SiteFacts& facts, const emu::StepSettings& settings) {
  using isa::Action;
  const isa::Instruction& instruction = facts.instruction;
  const isa::Memory& memory = facts.operation.memory;
  const bool in_lds = instruction.encoding == isa::Encoding::ds;
  const bool moves_data = memory.action == Action::load || memory.action == Action::store ||
                          (memory.action == Action::atomic && in_lds && !memory.two_address);
  if (!facts.is_memory() || !moves_data || moves_between_lanes(instruction.op)) return std::nullopt;
  if (memory.bytes == 0 || memory.half != isa::Half::none) return std::nullopt;
  if (instruction.glc || instruction.tfe || instruction.lds || instruction.gds) return std::nullopt;

  PlainAccess plain(instruction, settings);
  const isa::Target& target = settings.target;
  bool is_plain = false;
  switch (instruction.encoding) {
    case isa::Encoding::ds: is_plain = plain.plan_lds(instruction, target); break;
    case isa::Encoding::mubuf: is_plain = plain.plan_buffer(instruction, target); break;
    case isa::Encoding::flat:
    case isa::Encoding::global: is_plain = true; break;
    case isa::Encoding::smem:
      plain.misalignment_ = 3;
      is_plain = memory.action == Action::load && !memory.descriptor && !memory.scratch;
      break;
    default: break;
  }
  return is_plain ? std::optional(plain) : std::nullopt;
}

bool PlainAccess::plan_lds(const isa::Instruction& instruction, const isa::Target& target) {
  const isa::Operation& operation = isa::operation(instruction.op);
  const isa::Memory& memory = operation.memory;
  space = emu::Space::lds;
  limited_by_m0 = target.lds_limited_by_m0;
  wraps_ = target.lds_address_wraps;
  if (limited_by_m0 || shape.kind == emu::AccessKind::atomic) misalignment_ = std::bit_ceil(shape.bytes) - 1U;
  if (!memory.two_address) return !memory.src2 && !memory.addtid && !operation.traits.gds_only;
  const int unit = memory.bytes * (memory.stride64 ? 64 : 1);
  parts = 2;
  offset_ = int64_t{instruction.offset0} * unit;
  step = (instruction.offset1 - instruction.offset0) * unit;
  return step != 0;
}

bool PlainAccess::plan_buffer(const isa::Instruction& instruction, const isa::Target& target) {
  if (instruction.addr64) {
    if (target.buffer_aligns_addresses) misalignment_ = std::min<uint32_t>(shape.bytes, 4) - 1;
    return !instruction.offen && !instruction.idxen;
  }
  const std::array<uint32_t, 4> words = emu::BufferDescriptor::for_scratch(0, 0).encode(target);
  scratch_descriptor_ = {words[1] >> 16, words[3]};
  space = emu::Space::scratch;
  misalignment_ = 3;
  return !instruction.idxen && shape.bytes % 4 == 0;
}

inline std::optional<uint64_t> PlainAccess::scalar_part(const emu::Wave& wave) const {
  const isa::RegisterRange& base = shape.address_registers[1];
  if (base.count == 0) return 0;
  const auto added = static_cast<uint32_t>(scalar_offset_.read(wave));
  if (base.count == 2) return wave.sgpr_pair(base.first) + added;

  const uint32_t* words = &wave.sgpr[base.first];
  const uint64_t start = (words[0] | uint64_t{words[1] & 0xffff} << 32) + added;
  if (space == emu::Space::global) {
    constexpr uint32_t kDataFormat = 0xf << 15;
    constexpr uint32_t kAddTid = 1 << 23;
    const bool is_linear = words[1] >> 16 == 0 && (words[3] & kDataFormat) != 0 && (words[3] & kAddTid) == 0;
    return is_linear ? std::optional(start) : std::nullopt;
  }
  const uint64_t in_share = start - wave.scratch.address();
  const bool is_own_scratch = words[1] >> 16 == scratch_descriptor_[0] &&
                              words[3] == scratch_descriptor_[1] && in_share < wave.scratch.size() &&
                              in_share % kLineBytes == 0 &&
                              added + (wave.scratch.size() - in_share) <= words[2];
  return is_own_scratch ? std::optional(private_offset(in_share)) : std::nullopt;
}

bool PlainAccess::locate(const emu::Wave& wave, const LaneScans& scans, LaneAddresses& addresses) const {
  static constexpr emu::Lanes kZeros{};
  const std::optional<uint64_t> start = scalar_part(wave);
  if (!start) return false;
  const isa::RegisterRange& vgprs = shape.address_registers[0];
  addresses = {shape.scalar ? 1 : wave.exec(), *start + offset_,
               vgprs.count != 0 ? &wave.vgpr[vgprs.first] : &kZeros, shape.bytes};
  addresses.first += addresses.base();
  if (wraps_) addresses.first &= UINT32_MAX;
  if (vgprs.count != 2) return true;

  const emu::Lanes& high = wave.vgpr[vgprs.first + 1];
  const uint32_t common = high[first_lane(addresses.lanes)];
  if (!scans.match(high, common, addresses.lanes, kZeros)) return false;
  addresses.first += uint64_t{common} << 32;
  constexpr uint64_t kDescriptorAddresses = (uint64_t{1} << 48) - 1;
  if (shape.address_registers[1].count == 4) addresses.first &= kDescriptorAddresses;
  return true;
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
