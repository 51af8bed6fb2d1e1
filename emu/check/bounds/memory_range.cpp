#include "emu/check/bounds/memory_range.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace gcn::check {
namespace {

using emu::Space;

emu::FindingKind range_kind_of(Space space) {
  if (space == Space::global) return emu::FindingKind::global_out_of_range;
  return space == Space::scratch ? emu::FindingKind::private_out_of_range
                                 : emu::FindingKind::lds_out_of_range;
}

std::string_view consequence(const emu::Access& access, bool dropped) {
  if (dropped)
    return access.kind == emu::AccessKind::load ? "; the hardware gives 0" : "; the hardware drops it";
  return access.space == Space::global ? "" : "; it works only because the allocation is rounded up";
}

}  // namespace

MemoryRangeCheck::MemoryRangeCheck(Reporter& reporter, Buffers& buffers)
    : reporter_(reporter),
      buffers_(buffers),
      lds_bytes_(reporter.launch().dispatch().lds_bytes),
      private_bytes_(reporter.launch().dispatch().private_bytes_per_item) {}

void MemoryRangeCheck::check_dropped(const Moment& moment, const emu::Access& access, bool m0_is_set) {
  const emu::DroppedLanes& dropped = access.dropped;
  // Outside an image lies its border, which is there to be read.
  const bool reads_border = moment.facts.instruction.encoding == isa::Encoding::mimg && !access.writes();
  const bool faults = access.space == Space::scratch && reporter_.launch().dispatch().dynamic_stack;
  const emu::LaneMask lanes =
      dropped.past_window | dropped.past_descriptor | (m0_is_set ? dropped.past_m0 : 0);
  if (lanes == 0 || reads_border || faults || (!m0_is_set && access.m0 == emu::M0Use::address)) return;
  report(moment, access, lanes, true);
}

bool MemoryRangeCheck::strays(const emu::Access& access, uint64_t address) {
  switch (access.space) {
    case Space::lds: return address + access.bytes > lds_bytes_;
    case Space::scratch:
      return emu::Scratch::private_address_of(address + access.bytes - 1) >= private_bytes_;
    case Space::gds: return false;
    default: break;
  }
  const std::vector<const emu::PlacedArgument*>& parts = buffers_.at(address).parts;
  // Compilers widen scalar loads.
  const uint64_t end = address + (access.scalar && !access.writes() ? 1 : access.bytes);
  return !parts.empty() && std::none_of(parts.begin(), parts.end(), [&](const emu::PlacedArgument* part) {
    const emu::Buffer& buffer = *part->argument.buffer;
    return address >= buffer.address() && end <= buffer.address() + buffer.size();
  });
}

emu::LaneMask MemoryRangeCheck::find_strays(const Moment& moment, const emu::Access& access) {
  emu::LaneMask lanes = 0;
  emu::for_each_lane(access.performed(), [&](unsigned lane) {
    if (strays(access, access.address[lane])) lanes |= emu::lane_bit(lane);
  });
  if (lanes != 0) report(moment, access, lanes, false);
  return lanes;
}

std::string MemoryRangeCheck::bound_passed(const Moment& moment, const emu::Access& access, unsigned lane) {
  const uint32_t m0 = moment.wave().m0();
  if (emu::has_lane(access.dropped.past_m0, lane)) {
    return fmt::format("is cut off by M0, which is {:#x} where -1 would allow all", m0);
  }
  switch (access.space) {
    case Space::lds:
      return fmt::format("reaches past the {} bytes of LDS that the workgroup has", lds_bytes_);
    case Space::gds:
      return fmt::format("is outside the {} bytes from {} on that M0 allows", m0 & 0xffff, m0 >> 16);
    case Space::scratch:
      return fmt::format("is outside the {} bytes of private memory that a work-item has", private_bytes_);
    default: break;
  }
  if (emu::has_lane(access.dropped.past_descriptor, lane))
    return "is outside the range that its descriptor allows";
  const emu::PlacedArgument& part = *buffers_.at(access.address[lane]).parts.front();
  if (part.argument.buffer->offset_in_whole() == 0) {
    return fmt::format("reaches past the end of {} ({} bytes)", part.label, part.argument.buffer->size());
  }
  return fmt::format("is outside {}, a sub-buffer of {} bytes from byte {} on", part.label,
                     part.argument.buffer->size(), part.argument.buffer->offset_in_whole());
}

void MemoryRangeCheck::report(const Moment& moment, const emu::Access& access, emu::LaneMask lanes,
                              bool dropped) {
  reporter_.report({range_kind_of(access.space), moment.place(lanes)}, [&] {
    const unsigned lane = first_lane(lanes);
    if (dropped && moment.facts.instruction.encoding == isa::Encoding::mimg) {
      return fmt::format("{} outside its image{}", noun_for(access.kind), consequence(access, dropped));
    }
    return fmt::format("{} at {} {}{}", describe(access),
                       describe_address(reporter_.launch(), access.space, access.address[lane]),
                       bound_passed(moment, access, lane), consequence(access, dropped));
  });
}

}  // namespace gcn::check
