#include "emu/semantics/memory/port.hpp"

#include <algorithm>
#include <bit>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "emu/semantics/memory/movement.hpp"
#include "emu/semantics/wave_wide.hpp"

namespace gcn::emu {
namespace {

/// The lowest and the highest address of a record's lanes.
struct AddressSpan {
  uint64_t lowest = UINT64_MAX;
  uint64_t highest = 0;
};

AddressPattern pattern_of(const Access& access) {
  const unsigned first = std::countr_zero(access.lanes);
  const uint64_t start = access.address[first];
  const uint32_t step = access.bytes;
  const unsigned last = std::bit_width(access.lanes) - 1;
  const uint64_t reach = access.address[last] - start;
  if (reach != 0 && reach != (last - first) * step) return AddressPattern::scattered;
  uint64_t from_uniform = 0;
  uint64_t from_consecutive = 0;
  for_each_lane_densely(access.lanes, [&](unsigned lane) {
    const uint64_t distance = access.address[lane] - start;
    from_uniform |= distance;
    from_consecutive |= distance ^ ((lane - first) * step);
  });
  if (from_uniform == 0) return AddressPattern::uniform;
  return from_consecutive == 0 ? AddressPattern::consecutive : AddressPattern::scattered;
}

/// Sets the record's pattern, which mostly gives the span of `lanes` without a search.
AddressSpan survey(Access& access, LaneMask lanes) {
  access.pattern = pattern_of(access);
  AddressSpan span;
  if (lanes == 0) return span;
  if (access.pattern != AddressPattern::scattered) {
    span = {access.address[std::countr_zero(lanes)], access.address[std::bit_width(lanes) - 1]};
    if (span.lowest <= span.highest) return span;
  }
  for_each_lane_densely(lanes, [&](unsigned lane) {
    span = {std::min(span.lowest, access.address[lane]), std::max(span.highest, access.address[lane])};
  });
  return span;
}

/// The lanes, of those not yet dropped, that reach past the first `size` bytes.
LaneMask lanes_past(const Access& access, const AddressSpan& span, uint64_t size) {
  const auto is_past = [&](uint64_t address) { return address > size || access.bytes > size - address; };
  if (!is_past(span.highest)) return 0;
  return lanes_where(access.performed(), [&](unsigned lane) { return is_past(access.address[lane]); });
}

void shift_addresses(Access& access, uint64_t distance) {
  for_each_lane_densely(access.lanes, [&](unsigned lane) { access.address[lane] += distance; });
}

const Region* region_for(const AddressSpace& memory, const Access& access, uint64_t address) {
  const Region* region = memory.find(address, access.bytes);
  return region != nullptr && (!access.writes() || region->allows_store_at(address)) ? region : nullptr;
}

HostBytes host_bytes_of(const Region& region) { return {region.bytes, region.address, true}; }

std::string describe_stray_access(const AddressSpace& memory, const Access& access) {
  const uint64_t address = access.address[std::countr_zero(access.dropped.no_buffer)];
  const bool read_only = memory.find(address, access.bytes) != nullptr;
  return fmt::format("{}-byte {} at {:#x} is {}{}", access.bytes, noun_for(access.kind), address,
                     memory.describe(address, access.bytes), read_only ? ", which is read-only" : "");
}

Access part_of(const Access& access, LaneMask lanes) {
  Access part = access;
  part.lanes &= lanes;
  part.dropped.past_descriptor &= lanes;
  part.rounded_down &= lanes;
  return part;
}

}  // namespace

void round_down(Access& access, unsigned alignment) {
  if (alignment == 1) return;
  const uint64_t low_bits = alignment - 1;
  uint64_t seen = 0;
  for_each_lane_densely(access.lanes, [&](unsigned lane) { seen |= access.address[lane]; });
  if ((seen & low_bits) == 0) return;
  for_each_lane(access.lanes, [&](unsigned lane) {
    access.misalignment[lane] = static_cast<uint8_t>(access.address[lane] & low_bits);
    access.address[lane] &= ~low_bits;
    if (access.misalignment[lane] != 0) access.rounded_down |= lane_bit(lane);
  });
}

void note_lds_violation(Wave& wave, const Access& access, const isa::Target& target) {
  constexpr uint32_t kMemoryViolation = 1U << 8;
  if (target.lds_violation_sets_trapsts && access.dropped.all() != 0) wave.trapsts |= kMemoryViolation;
}

MemoryPort::MemoryPort(Wave& wave, Surroundings& surroundings, std::span<Lanes> results, bool dynamic_stack)
    : wave_(wave), surroundings_(surroundings), results_(results.data()), dynamic_stack_(dynamic_stack) {
  for (Lanes& dword : results) dword.fill(0);
}

void MemoryPort::to_lds(Access& access, uint32_t m0_limit) {
  if (access.lanes == 0 || faulted()) return;
  access.space = Space::lds;
  const AddressSpan span = survey(access, access.lanes);
  access.dropped.past_window |= lanes_past(access, span, surroundings_.lds.size());
  if (span.highest >= m0_limit) {
    access.dropped.past_m0 =
        lanes_where(access.performed(), [&](unsigned lane) { return access.address[lane] >= m0_limit; });
  }
  show(access);
  move_data(access, access.performed(), {surroundings_.lds.data()}, wave_.mode, results_);
}

void MemoryPort::to_gds(Access& access, uint32_t size) {
  if (access.lanes == 0) return;
  access.space = Space::gds;
  access.m0 = M0Use::address;
  const uint32_t base = wave_.m0() >> 16;
  // The start is tested against the size, so that 0xffff covers the whole GDS.
  access.dropped.past_window |=
      lanes_where(access.lanes, [&](unsigned lane) { return access.address[lane] >= size; });
  shift_addresses(access, base);
  access.dropped.past_window |= lanes_past(access, survey(access, access.lanes), kGdsBytes);
  show(access);
  move_data(access, access.performed(), {surroundings_.gds->contents.bytes.data()}, wave_.mode, results_);
  if (access.reads()) wave_.note_possible_spin();
}

void MemoryPort::to_scratch(Access& access) {
  if (access.lanes == 0 || faulted()) return;
  if (access.kind == AccessKind::atomic && access.bytes > 4 && !access.scalar) {
    return refuse("a 64-bit atomic cannot reach private memory, whose dwords are not adjacent");
  }
  Scratch& scratch = wave_.scratch;
  access.space = Space::scratch;
  access.dropped.past_window = std::exchange(access.dropped.past_descriptor, 0);
  shift_addresses(access, -scratch.address());
  const AddressSpan span = survey(access, access.performed());
  access.dropped.past_window |= lanes_past(access, span, scratch.size());
  show(access);
  if (dynamic_stack_ && access.dropped.past_window != 0) {
    return surroundings_.raise(wave_, FaultKind::stack_overflow,
                               fmt::format("the stack overflowed: a {} lies outside the {} bytes of private "
                                           "memory that each work-item has",
                                           noun_for(access.kind), scratch.size() / kWaveSize),
                               access.dropped.past_window);
  }
  if (access.performed() == 0) return;
  const uint64_t last = std::min<uint64_t>(span.highest, scratch.size() - access.bytes);
  move_data(access, access.performed(), {scratch.reach(last, access.bytes) - last}, wave_.mode, results_);
}

void MemoryPort::to_private(Access& access, uint64_t base) {
  surroundings_.memory->region_at(base) != nullptr ? to_memory(access) : to_scratch(access);
}

void MemoryPort::to_memory(Access& access) {
  if (access.lanes == 0 || faulted()) return;
  const AddressSpan span = survey(access, access.performed());
  const Region* region = region_for(*surroundings_.memory, access, span.lowest);
  if (region != nullptr && region->holds(span.highest, access.bytes)) {
    show(access);
    move_data(access, access.performed(), host_bytes_of(*region), wave_.mode, results_);
    return note_spin(access);
  }
  if (span.lowest >= AddressSpace::kScratchAddress + AddressSpace::kScratchBytes)
    return to_regions_lane_by_lane(access);
  const LaneMask in_scratch = lanes_where(
      access.lanes, [&](unsigned lane) { return AddressSpace::is_scratch(access.address[lane]); });
  Access global = part_of(access, ~in_scratch);
  Access scratch = part_of(access, in_scratch);
  to_regions_lane_by_lane(global);
  to_scratch(scratch);
}

void MemoryPort::to_regions_lane_by_lane(Access& access) {
  if (access.lanes == 0) return;
  const AddressSpace& memory = *surroundings_.memory;
  access.pattern = pattern_of(access);
  access.dropped.no_buffer = lanes_where(access.performed(), [&](unsigned lane) {
    return region_for(memory, access, access.address[lane]) == nullptr;
  });
  show(access);
  if (access.dropped.no_buffer != 0) {
    const bool is_freed =
        memory.freed_at(access.address[std::countr_zero(access.dropped.no_buffer)]) != nullptr;
    return surroundings_.raise(wave_, is_freed ? FaultKind::use_after_free : FaultKind::global_out_of_range,
                               describe_stray_access(memory, access), access.dropped.no_buffer);
  }
  for_each_lane(access.performed(), [&](unsigned lane) {
    const Region& region = *memory.region_at(access.address[lane]);
    move_data(access, lane_bit(lane), host_bytes_of(region), wave_.mode, results_);
  });
  note_spin(access);
}

void MemoryPort::refuse(std::string reason) const {
  surroundings_.raise(wave_, FaultKind::illegal_instruction, std::move(reason), wave_.exec());
}

void MemoryPort::show(const Access& access) const {
  if (surroundings_.listener != nullptr) surroundings_.listener->on_access(wave_, access);
}

void MemoryPort::note_spin(const Access& access) const {
  if (access.kind == AccessKind::atomic || (access.coherent && access.reads())) wave_.note_possible_spin();
}

}  // namespace gcn::emu
