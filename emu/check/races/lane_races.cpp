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

LaneWindow* LaneRaceCheck::window_for(const Context& at, const emu::AccessShape& access, emu::Space space,
                                      const emu::Region* region, uint64_t address) {
  WaveLanes& wave = at.state.lanes;
  if (space != emu::Space::global) return space == emu::Space::lds ? &wave.lds : nullptr;
  if (access.scalar && (access.writes() || at.wave().exec() == 0)) return nullptr;
  if (!access.writes() && (!region->allows_store_at(address) || common_.buffers.of(*region).is_input))
    return nullptr;
  for (size_t index = 0; index < wave.buffers_in_use; ++index) {
    if (wave.buffers[index].region == region) return &wave.buffers[index];
  }
  // Reads of an image are many, and count only once it has been written.
  const bool reads_image = !access.writes() && at.facts.instruction.encoding == isa::Encoding::mimg;
  return reads_image ? nullptr : &open_window(wave, *region);
}

void LaneRaceCheck::on_access(const Context& at, const AccessEvent& event) {
  if (!is_on_) return;
  const emu::Access& access = event.access;
  const uint64_t address = access.address[first_lane(access.performed())];
  const emu::Region* region =
      access.space == emu::Space::global ? common_.memory.region_at(address) : nullptr;
  LaneWindow* window = window_for(at, access, access.space, region, address);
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
  if (!is_on_) return;
  const Context& at = access.at;
  const emu::AccessShape& shape = access.plain.shape;
  LaneWindow* window = window_for(at, shape, access.space, access.region, access.addresses.first);
  if (window == nullptr) return;
  if (access.space == emu::Space::global && shape.scalar) return pass_scalar_load(access, *window);
  const AccessMarks& marks = at.marks();
  if (marks.is_copy || (access.kind == emu::AccessKind::atomic && shape.compares_and_swaps()) ||
      !window->list({blamed_site(at), access.kind, marks.is_volatile}, access.addresses, access.arrangement,
                    tools_))
    check_unlisted(access, *window);
}

[[gnu::noinline]] void LaneRaceCheck::check_unlisted(PlannedAccess access, LaneWindow& window) {
  check(access.at, access.record(), window, {access.begin(), access.end()});
}

[[gnu::noinline]] void LaneRaceCheck::pass_scalar_load(PlannedAccess access, LaneWindow& window) {
  const Context& at = access.at;
  const LaneAddresses each{at.wave().exec(), access.addresses.first, &emu::WaveAddresses::kZeros,
                           access.addresses.width};
  Arrangement arrangement;
  common_.footprints.arrange(each, at.plan.patterns, arrangement);
  if (at.marks().is_copy || !window.list({blamed_site(at), emu::AccessKind::load, at.marks().is_volatile},
                                         each, arrangement, tools_))
    check(at, as_load_by_each_lane(access.record(), each.lanes), window, {access.begin(), access.end()});
}

bool LaneRaceCheck::vouches_for_batch(const BlockEntry& entry, const LoadBatch& batch) const {
  return !is_on_ || std::ranges::all_of(batch.bases(), [&entry](const LoadBatch::Base& base) {
    return entry.state.lanes.lds.takes_any_load({base.begin(), base.end()});
  });
}

void LaneRaceCheck::pass_batch(const BlockEntry& entry, const LoadBatch& batch) {
  if (!is_on_) return;
  LaneWindow& window = entry.state.lanes.lds;
  window.add_loads(batch.run());
  for (const LoadBatch::Base& base : batch.bases()) window.cover_loads({base.begin(), base.end()});
  window.make_room(tools_);
}

}  // namespace gcn::check
