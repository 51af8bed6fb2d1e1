#include "emu/check/bounds/memory_range.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "emu/check/fast/load_batch.hpp"
#include "emu/check/fast/planned_access.hpp"
#include "emu/check/names.hpp"
#include "emu/check/state.hpp"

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

/// Compilers widen scalar loads, so only their first byte is known to be meant.
unsigned meant_bytes(const emu::AccessShape& access) {
  return access.scalar && !access.writes() ? 1 : access.bytes;
}

bool meets(const emu::ForbiddenRange& range, uint64_t begin, uint64_t end) {
  return begin < range.address + range.size && range.address < end;
}

}  // namespace

MemoryRangeCheck::MemoryRangeCheck(Common& common)
    : reporter_(common.reporter),
      buffers_(common.buffers),
      lds_bytes_(common.launch.dispatch().lds_bytes),
      private_bytes_(common.launch.dispatch().private_bytes_per_item),
      may_mask_by_lds_address_(!common.facts.is_compiled && !common.launch.program().is_snippet() &&
                               lds_bytes_ >= common.settings.target.most_group_lds) {
  if (!common.source.has_marks()) {
    lds_variables_ = VariableBounds::of_lds(common.launch);
    module_variables_ = VariableBounds::of_module(common.launch.module());
  }
  for (const emu::ForbiddenRange& range : common.launch.forbidden_ranges()) {
    if (range.forbids_loads) forbidden_[static_cast<size_t>(emu::AccessKind::load)].push_back(&range);
    if (range.forbids_stores) forbidden_[static_cast<size_t>(emu::AccessKind::store)].push_back(&range);
    if (range.forbids_loads || range.forbids_stores)
      forbidden_[static_cast<size_t>(emu::AccessKind::atomic)].push_back(&range);
  }
}

inline bool MemoryRangeCheck::may_stray(Space space, uint64_t end) const {
  if (space == Space::global) return buffers_.has_parts();
  return space != Space::gds && end > (space == Space::lds ? lds_bytes_ : private_bytes_);
}

inline const VariableBounds* MemoryRangeCheck::variables_in(Space space) const {
  return space == Space::lds ? &lds_variables_ : space == Space::global ? &module_variables_ : nullptr;
}

void MemoryRangeCheck::on_request(const Context& at, AccessEvent& event) {
  const emu::Access& access = event.access;
  if (access.dropped.all() != 0) check_dropped(at, access, event.m0_is_set);
  if (event.footprint == nullptr) return;
  const uint64_t end = event.footprint->end;
  if (may_stray(access.space,
                access.space == Space::scratch ? emu::Scratch::private_address_of(end - 1) + 1 : end))
    event.strays = check_strays(at, access);
  const VariableBounds* variables = variables_in(access.space);
  if (variables != nullptr && variables->has_border_in(event.footprint->begin(), end))
    event.strays |= check_variables(at, access, *variables);
  if (access.space == Space::lds && access.kind == emu::AccessKind::atomic) check_counter_address(at);
  if (access.space != Space::global) return;
  for (const emu::ForbiddenRange* range : forbidden_[static_cast<size_t>(access.kind)])
    check_forbidden(at, access, *range);
}

bool MemoryRangeCheck::allows(const PlannedAccess& access, uint64_t begin, uint64_t end) const {
  const VariableBounds* variables = variables_in(access.space);
  if (variables != nullptr && variables->has_border_in(begin, end)) return false;
  if (access.space != Space::global) return !may_stray(access.space, end);
  const auto is_met = [=](const emu::ForbiddenRange* range) { return meets(*range, begin, end); };
  return (!buffers_.has_parts() || is_given(*access.located.region, begin, end)) &&
         std::ranges::none_of(forbidden_[static_cast<size_t>(access.kind)], is_met);
}

bool MemoryRangeCheck::vouches_for_access(const PlannedAccess& access) const {
  return allows(access, access.located.begin, access.located.end);
}

bool MemoryRangeCheck::ignores_input(const PlannedAccess& access) const {
  return allows(access, access.located.region->address, access.located.region->end());
}

bool MemoryRangeCheck::vouches_for_batch(const BlockEntry& /*entry*/, const LoadBatch& batch) const {
  bool has_border = false;
  for (const LoadBatch::Base& base : batch.bases()) {
    if (may_stray(Space::lds, base.end())) return false;
    has_border |= lds_variables_.has_border_in(base.begin(), base.end());
  }
  return !has_border || std::ranges::none_of(batch.loads(), [&](const BatchRun::Load& load) {
    const LoadBatch::Base& base = batch.bases()[load.base];
    return lds_variables_.has_border_in(base.begin(load.distance), base.end(load.distance));
  });
}

emu::LaneMask MemoryRangeCheck::check_variables(const ProgramPoint& point, const emu::Access& access,
                                                const VariableBounds& variables) {
  const std::optional<VariableBounds::Overrun> overrun = variables.find_overrun(access);
  if (!overrun) return 0;
  reporter_.report({range_kind_of(access.space), point.place(overrun->lanes)}, [&] {
    const VariableBounds::Variable& variable = *overrun->variable;
    const uint64_t address = access.address[overrun->lane];
    return fmt::format("{} runs {} of '{}' ({} bytes): lane {} reaches {}", describe(access),
                       address < variable.begin ? "out at the start" : "past the end", variable.name,
                       variable.end - variable.begin, overrun->lane,
                       describe_address(reporter_.launch(), access.space, address));
  });
  return overrun->lanes;
}

void MemoryRangeCheck::check_forbidden(const ProgramPoint& point, const emu::Access& access,
                                       const emu::ForbiddenRange& range) {
  emu::LaneMask lanes = 0;
  emu::for_each_lane(access.performed(), [&](unsigned lane) {
    if (meets(range, access.address[lane], access.address[lane] + meant_bytes(access)))
      lanes |= emu::lane_bit(lane);
  });
  if (lanes == 0) return;
  reporter_.report({range.kind, point.place(lanes)}, [&] {
    return fmt::format("{} at {}, which {}", describe(access),
                       describe_address(reporter_.launch(), access.space, access.address[first_lane(lanes)]),
                       range.reason);
  });
}

// clang puts the counter's address into M0, which the hardware uses only for GDS.
void MemoryRangeCheck::check_counter_address(const Context& at) {
  const isa::Op op = at.facts.instruction.op;
  const uint32_t m0 = at.wave().m0();
  if ((op != isa::Op::ds_append && op != isa::Op::ds_consume) || m0 == 0 || m0 >= lds_bytes_ ||
      at.state.registers.undefined(isa::kM0) != 0)
    return;
  reporter_.report(
      {.kind = emu::FindingKind::m0_unset, .place = at.place(at.wave().exec()), .severity = Severity::note},
      [&] {
        return fmt::format(
            "M0 holds what looks like LDS address {}, but in LDS this instruction takes its address from its "
            "offset alone",
            m0);
      });
}

void MemoryRangeCheck::check_dropped(const ProgramPoint& point, const emu::Access& access, bool m0_is_set) {
  const emu::DroppedLanes& dropped = access.dropped;
  // Outside an image lies its border, which is there to be read.
  const bool reads_border = point.facts.instruction.encoding == isa::Encoding::mimg && !access.writes();
  const bool faults = access.space == Space::scratch && reporter_.launch().dispatch().dynamic_stack;
  const emu::LaneMask lanes =
      dropped.past_window | dropped.past_descriptor | (m0_is_set ? dropped.past_m0 : 0);
  if (lanes == 0 || reads_border || faults || (!m0_is_set && access.m0 == emu::M0Use::address)) return;
  report(point, access, lanes, true);
}

bool MemoryRangeCheck::strays(const emu::Access& access, uint64_t address) {
  switch (access.space) {
    case Space::lds: return address + access.bytes > lds_bytes_;
    case Space::scratch:
      return emu::Scratch::private_address_of(address + access.bytes - 1) >= private_bytes_;
    case Space::gds: return false;
    default: break;
  }
  return !is_given(*reporter_.launch().device().memory().region_at(address), address,
                   address + meant_bytes(access));
}

[[gnu::noinline]] bool MemoryRangeCheck::is_given(const emu::Region& region, uint64_t begin,
                                                  uint64_t end) const {
  const std::vector<const emu::PlacedArgument*>& parts = buffers_.of(region).parts;
  return parts.empty() || std::ranges::any_of(parts, [&](const emu::PlacedArgument* part) {
           const emu::Buffer& buffer = *part->argument.buffer;
           return begin >= buffer.address() && end <= buffer.address() + buffer.size();
         });
}

emu::LaneMask MemoryRangeCheck::check_strays(const ProgramPoint& point, const emu::Access& access) {
  emu::LaneMask lanes = 0;
  emu::for_each_lane(access.performed(), [&](unsigned lane) {
    if (strays(access, access.address[lane])) lanes |= emu::lane_bit(lane);
  });
  if (lanes != 0) report(point, access, lanes, false);
  return lanes;
}

std::string MemoryRangeCheck::bound_passed(const ProgramPoint& point, const emu::Access& access,
                                           unsigned lane) {
  const uint32_t m0 = point.wave().m0();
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

void MemoryRangeCheck::report(const ProgramPoint& point, const emu::Access& access, emu::LaneMask lanes,
                              bool dropped) {
  const bool is_image = point.facts.instruction.encoding == isa::Encoding::mimg;
  // Assembly pads its data, and masks lanes off, through a descriptor's range.
  const bool is_clipped = dropped && !is_image && access.space == Space::global;
  const bool is_masked = dropped && may_mask_by_lds_address_ && access.space == Space::lds &&
                         access.writes() && access.performed() != 0 && access.dropped.past_m0 == 0;
  const Occurrence occurrence{
      .kind = is_clipped ? emu::FindingKind::descriptor_clipped : range_kind_of(access.space),
      .place = point.place(lanes),
      .severity = is_clipped || is_masked ? Severity::note : Severity::error};
  reporter_.report(occurrence, [&] {
    const unsigned lane = first_lane(lanes);
    if (dropped && is_image) {
      return fmt::format("{} outside its image{}", noun_for(access.kind), consequence(access, dropped));
    }
    return fmt::format("{} at {} {}{}", describe(access),
                       describe_address(reporter_.launch(), access.space, access.address[lane]),
                       bound_passed(point, access, lane), consequence(access, dropped));
  });
}

}  // namespace gcn::check
