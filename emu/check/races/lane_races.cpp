#include "emu/check/races/lane_races.hpp"

#include <algorithm>

#include "emu/check/fast/load_batch.hpp"
#include "emu/check/fast/planned_access.hpp"
#include "emu/check/races/lane_conflicts.hpp"
#include "emu/check/state.hpp"

namespace gcn::check {
namespace {

[[gnu::noinline]] LaneWindow& open_window(WaveLanes& wave, const emu::Region& region) {
  if (wave.buffers_in_use == wave.buffers.size()) wave.buffers.emplace_back();
  LaneWindow& window = wave.buffers[wave.buffers_in_use++];
  window.region = &region;
  return window;
}

/// Null if it has none.
LaneWindow* window_of(WaveLanes& wave, const emu::Region& region) {
  for (size_t index = 0; index < wave.buffers_in_use; ++index) {
    if (wave.buffers[index].region == &region) return &wave.buffers[index];
  }
  return nullptr;
}

/// Where all work-items load from one address, the compiler makes one scalar load of it.
[[gnu::noinline]] emu::Access as_load_by_each_lane(const emu::Access& scalar, emu::LaneMask lanes) {
  emu::Access each = scalar;
  each.lanes = lanes;
  each.address.fill(scalar.address[0]);
  return each;
}

}  // namespace

LaneRaceCheck::LaneRaceCheck(Common& common)
    : common_(common),
      is_on_(common.source.has_marks() && (common.options.is_on(emu::FindingKind::lds_race) ||
                                           common.options.is_on(emu::FindingKind::global_race))),
      tools_{common.footprints, common.scans, {}} {}

void LaneRaceCheck::forget(WaveLanes& wave, Fences fences) {
  if (!is_on_) return;
  if (fences.lds) wave.lds.clear(tools_);
  while (fences.global && wave.buffers_in_use != 0) wave.buffers[--wave.buffers_in_use].clear(tools_);
}

void LaneRaceCheck::wave_ends(const emu::Running& now, GroupState& state) {
  forget(state.waves[now.wave.index].lanes, kAllFences);
}

void LaneRaceCheck::before(const Context& at) {
  if (at.plan.fence) pass_fence(at);
}

void LaneRaceCheck::pass_fence(const Context& at) {
  forget(at.state.lanes, {at.plan.fence->local, at.plan.fence->global});
}

// The library's own barriers have no mark.
void LaneRaceCheck::reaches_barrier(const Context& at) {
  if (!at.group.races.next_barrier) forget(at.state.lanes, kAllFences);
}

bool LaneRaceCheck::counts(const emu::Wave& wave, bool is_scalar, bool writes, const emu::Region& region,
                           const BufferFacts& buffer, uint64_t address) {
  if (is_scalar && (writes || wave.exec() == 0)) return false;
  return writes || (region.allows_store_at(address) && !buffer.is_input);
}

void LaneRaceCheck::on_access(const Context& at, const AccessEvent& event) {
  if (!is_on_) return;
  const emu::Access& access = event.access;
  LaneWindow* window = access.space == emu::Space::lds ? &at.state.lanes.lds : nullptr;
  if (access.space == emu::Space::global) {
    const uint64_t address = access.address[first_lane(access.performed())];
    const emu::Region& region = *common_.memory.region_at(address);
    if (!counts(at.wave(), access.scalar, access.writes(), region, common_.buffers.of(region), address))
      return;
    window = window_of(at.state.lanes, region);
    // Reads of an image are many, and count only once it has been written.
    const bool reads_image = !access.writes() && at.facts.instruction.encoding == isa::Encoding::mimg;
    if (window == nullptr && !reads_image) window = &open_window(at.state.lanes, region);
  }
  if (window == nullptr) return;
  const LaneWindow::Range range{event.footprint->begin(), event.footprint->end};
  if (access.scalar) return check(at, as_load_by_each_lane(access, at.wave().exec()), *window, range);
  check(at, access, *window, range);
}

[[gnu::noinline]] void LaneRaceCheck::check(const Context& at, const emu::Access& access, LaneWindow& window,
                                            LaneWindow::Range range) {
  const bool is_atomic = at.marks().is_atomic;
  // A loop of compare-and-swap begins with a plain load, so it races only with stores, as a volatile load
  // does.
  const emu::AccessKind kind = access.compares_and_swaps() ? emu::AccessKind::load
                               : is_atomic                 ? emu::AccessKind::atomic
                                                           : access.kind;
  if (is_atomic && !access.writes()) return;
  LaneTable& table = window.table_for(kind, range, tools_);
  uint64_t address_bits = 0;
  emu::for_each_lane(access.performed(), [&](unsigned lane) { address_bits |= access.address[lane]; });
  table.suit(address_bits, access.bytes);

  LaneConflicts conflicts(common_, at, access, kind, ++accesses_);
  emu::for_each_lane(access.performed(), [&](unsigned lane) {
    table.for_each_cell(access.address[lane], access.bytes,
                        [&](LaneTable::Cell& cell, unsigned offset, unsigned bytes) {
                          conflicts.add(cell, lane, offset, bytes);
                        });
  });
  window.make_room(tools_);
  conflicts.report();
}

void LaneRaceCheck::pass_access(const PlannedAccess& access) {
  if (!is_on_ || access.space == emu::Space::scratch) return;
  const LocatedAccess& located = access.located;
  const emu::AccessShape& shape = located.plain().shape;
  WaveLanes& wave = access.entry.state.lanes;
  LaneWindow* window = &wave.lds;
  if (access.space == emu::Space::lds) {
    if (access.kind != emu::AccessKind::store && is_lds_safe(access.entry)) return;
  } else {
    const bool is_load = access.kind == emu::AccessKind::load;
    const bool is_scalar = is_load && shape.scalar;
    if (!counts(access.wave(), is_scalar, !is_load, *located.region, *located.buffer,
                located.addresses.first))
      return;
    window = window_of(wave, *located.region);
    if (window == nullptr) {
      // It has nothing to race with but itself.
      if (located.plan.paths->is_last && !located.is_irregular() && located.arrangement().keeps_lanes_apart)
        return;
      window = &open_window(wave, *located.region);
    }
    if (is_scalar) return pass_scalar_load(access, *window);
  }
  const AccessMarks marks = access.marks();
  if (marks.is_copy || (access.kind == emu::AccessKind::atomic && shape.compares_and_swaps()) ||
      !window->list({access.blamed_site(), access.kind, marks.is_volatile}, located.addresses,
                    located.arrangement(), tools_))
    check_unlisted(access, *window);
}

bool LaneRaceCheck::is_lds_safe(const BlockEntry& entry) {
  return entry.group.races.lds_is_safe && entry.state.lanes.lds.is_empty();
}

[[gnu::noinline]] void LaneRaceCheck::check_unlisted(PlannedAccess access, LaneWindow& window) {
  check(access.at(), access.record(common_.scans), window, {access.located.begin, access.located.end});
}

[[gnu::noinline]] void LaneRaceCheck::pass_scalar_load(PlannedAccess access, LaneWindow& window) {
  const Context at = access.at();
  const LocatedAccess& located = access.located;
  const LaneAddresses each{at.wave().exec(), located.addresses.first, &emu::WaveAddresses::kZeros,
                           located.addresses.width};
  Arrangement arrangement;
  common_.footprints.arrange(each, at.plan.patterns, arrangement);
  if (at.marks().is_copy ||
      !window.list({access.blamed_site(), emu::AccessKind::load, at.marks().is_volatile}, each, arrangement,
                   tools_))
    check(at, as_load_by_each_lane(access.record(common_.scans), each.lanes), window,
          {located.begin, located.end});
}

bool LaneRaceCheck::vouches_for_batch(const BlockEntry& entry, const LoadBatch& batch) const {
  return !is_on_ || is_lds_safe(entry) ||
         std::ranges::all_of(batch.bases(), [&entry](const LoadBatch::Base& base) {
           return entry.state.lanes.lds.takes_any_load({base.begin(), base.end()});
         });
}

void LaneRaceCheck::pass_batch(const BlockEntry& entry, const LoadBatch& batch) {
  if (!is_on_ || is_lds_safe(entry)) return;
  LaneWindow& window = entry.state.lanes.lds;
  window.add_loads(batch.run());
  for (const LoadBatch::Base& base : batch.bases()) window.cover_loads({base.begin(), base.end()});
  window.make_room(tools_);
}

}  // namespace gcn::check
