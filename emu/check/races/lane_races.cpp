#include "emu/check/races/lane_races.hpp"

#include <algorithm>

#include "emu/check/fast/load_batch.hpp"
#include "emu/check/fast/planned_access.hpp"
#include "emu/check/races/lane_conflicts.hpp"
#include "emu/check/state.hpp"

namespace gcn::check {
namespace {

/// Older ones are forgotten.
constexpr size_t kMostListed = 512;
constexpr uint32_t kMostIrregular = 16;

LaneWindow::Extent& extent_in(LaneWindow& window, const emu::Region* region) {
  const auto found = std::ranges::find(window.extents, region, &LaneWindow::Extent::region);
  return found != window.extents.end()
             ? *found
             : window.extents.emplace_back(LaneWindow::Extent{region, {}, {}, {}, {}});
}

void append_listed(std::vector<LaneWindow::Listed>& list, const LaneWindow::Listed& access) {
  if (list.size() == kMostListed) list.erase(list.begin(), list.begin() + kMostListed / 2);
  list.push_back(access);
}

}  // namespace

LaneRaceCheck::LaneRaceCheck(Common& common)
    : common_(common),
      is_on_(common.source.has_marks() && (common.options.is_on(emu::FindingKind::lds_race) ||
                                           common.options.is_on(emu::FindingKind::global_race))) {}

void LaneRaceCheck::pass_fence(WaveState& wave, Fences fences) {
  for (const emu::Space space : kOrderedSpaces) {
    if (!is_on_ || !fences[space]) continue;
    LaneWindow& window = wave.lanes[space];
    window.epoch = ++epochs_;
    window.loads.clear();
    window.stores.clear();
    window.extents.clear();
  }
}

void LaneRaceCheck::group_begins(const emu::Workgroup& /*group*/, GroupState& state) {
  for (WaveState& wave : state.waves) pass_fence(wave, kAllFences);
}

void LaneRaceCheck::before(const Context& at) {
  if (const std::optional<SourceFence> fence = fence_of(at.plan.mark))
    pass_fence(at.state, {fence->local, fence->global});
}

// The library's own barriers have no mark.
void LaneRaceCheck::reaches_barrier(const Context& at) {
  if (!at.group.races.next_barrier) pass_fence(at.state, kAllFences);
}

// Loads are left out for a buffer that the first workgroup has shown to be an input.
bool LaneRaceCheck::is_left_out(const Context& at, const emu::AccessShape& access, emu::Space space,
                                const emu::Region* region) {
  if (!is_on_ || access.scalar || (space != emu::Space::lds && space != emu::Space::global)) return true;
  if (region == nullptr) return false;
  bool& has_stores = has_stores_.of(*region, [](bool& /*fresh*/) {});
  has_stores |= access.writes();
  return !has_stores && at.now.group.residency.number != 0;
}

void LaneRaceCheck::on_access(const Context& at, const AccessEvent& event) {
  if (!is_on_) return;
  const emu::Access& access = event.access;
  const emu::Region* region =
      access.space == emu::Space::global
          ? common_.launch.device().memory().region_at(access.address[first_lane(access.performed())])
          : nullptr;
  if (!is_left_out(at, access, access.space, region))
    check(at, access, region, {event.footprint->begin(), event.footprint->end});
}

void LaneRaceCheck::check(const Context& at, const emu::Access& access, const emu::Region* region,
                          LaneWindow::Range range) {
  const bool is_atomic = at.marks().is_atomic;
  // A loop of compare-and-swap begins with a plain load, so it races only with stores, as a volatile load
  // does.
  const bool compares = access.atomic == isa::Atomic::cmpswap || access.atomic == isa::Atomic::fcmpswap;
  const emu::AccessKind kind = compares    ? emu::AccessKind::load
                               : is_atomic ? emu::AccessKind::atomic
                                           : access.kind;
  if (is_atomic && !access.writes()) return;
  LaneWindow& window = at.state.lanes[access.space];
  LaneWindow::Extent& extent = extent_in(window, region);
  move_to_table(window, extent, range, kind);
  (kind == emu::AccessKind::load ? extent.tabled_loads : extent.tabled_writes).cover(range);

  LaneConflicts conflicts(common_, at, access, kind, ++accesses_);
  emu::for_each_lane(access.performed(), [&](unsigned lane) {
    table_.for_each_cell(window.epoch, access.address[lane], access.bytes,
                         [&](LaneTable::Cell& cell, unsigned offset, unsigned bytes) {
                           conflicts.add(cell, lane, offset, bytes);
                         });
  });
  conflicts.report();
}

/// Moves the listed accesses that one of `kind` in `range` could race with.
void LaneRaceCheck::move_to_table(LaneWindow& window, LaneWindow::Extent& extent, LaneWindow::Range range,
                                  emu::AccessKind kind) {
  const auto move = [&](std::vector<LaneWindow::Listed>& list, emu::AccessKind listed_kind,
                        LaneWindow::Range& tabled) {
    std::erase_if(list, [&](const LaneWindow::Listed& listed) {
      if (!listed.range.meets(range)) return false;
      LaneAddresses addresses{.first = listed.first, .width = listed.width};
      if (listed.pattern != LaneMap::kIrregular) {
        common_.footprints.give_lanes(listed.pattern, addresses);
      } else if (window.irregular_count - listed.irregular_number <= kMostIrregular) {
        const LaneWindow::IrregularLanes& kept = window.irregular[listed.irregular_number % kMostIrregular];
        addresses.lanes = kept.lanes;
        addresses.values = &kept.values;
      }
      emu::for_each_lane(addresses.lanes, [&](unsigned lane) {
        const LaneTable::Party party{listed.site, static_cast<uint8_t>(lane), true, false,
                                     listed.is_volatile};
        table_.for_each_cell(window.epoch, addresses.of_lane(lane), listed.width,
                             [&](LaneTable::Cell& cell, unsigned /*offset*/, unsigned /*bytes*/) {
                               cell.of(listed_kind).add(party);
                             });
      });
      tabled.cover(listed.range);
      return true;
    });
  };
  if (extent.listed_stores.meets(range)) move(window.stores, emu::AccessKind::store, extent.tabled_writes);
  if (kind != emu::AccessKind::load && extent.listed_loads.meets(range))
    move(window.loads, emu::AccessKind::load, extent.tabled_loads);
}

bool LaneRaceCheck::vouches_for_site(const SitePlan& plan) { return !fence_of(plan.mark); }

bool LaneRaceCheck::may_race(const LaneWindow& window, const LaneWindow::Extent& extent,
                             const PlannedAccess& access) {
  const LaneWindow::Range range{access.begin(), access.end()};
  const uint16_t pattern = access.arrangement.pattern;
  const bool is_load = access.kind() == emu::AccessKind::load;
  const auto has_own_bytes = [&] {
    return pattern != LaneMap::kIrregular && !common_.footprints.lanes_meet(pattern, 0);
  };
  if (access.kind() == emu::AccessKind::atomic || extent.tabled_writes.meets(range)) return true;
  if (!is_load && (extent.tabled_loads.meets(range) || !has_own_bytes())) return true;
  // Where each lane comes back to its own bytes, there is no race.
  const auto may_differ = [&](const LaneWindow::Listed& listed) {
    return listed.range.meets(range) &&
           (listed.first != access.addresses.first || listed.width != access.addresses.width ||
            !common_.footprints.keep_lanes_apart(listed.pattern, pattern));
  };
  return (extent.listed_stores.meets(range) && std::ranges::any_of(window.stores, may_differ)) ||
         (!is_load && extent.listed_loads.meets(range) && std::ranges::any_of(window.loads, may_differ));
}

void LaneRaceCheck::pass_access(const PlannedAccess& access) {
  const Context& at = access.at;
  if (is_left_out(at, access.plain.shape, access.space(), access.region)) return;
  LaneWindow& window = at.state.lanes[access.space()];
  LaneWindow::Extent& extent = extent_in(window, access.region);
  const LaneWindow::Range range{access.begin(), access.end()};
  if (at.marks().is_copy || may_race(window, extent, access))
    return check(at, access.record(), access.region, range);

  const bool is_load = access.kind() == emu::AccessKind::load;
  const LaneAddresses& addresses = access.addresses;
  (is_load ? extent.listed_loads : extent.listed_stores).cover(range);
  append_listed(is_load ? window.loads : window.stores,
                {range, addresses.first, at.blamed.site.number, window.irregular_count,
                 access.arrangement.pattern, addresses.width, at.marks().is_volatile});
  if (access.arrangement.pattern != LaneMap::kIrregular) return;
  window.irregular.resize(kMostIrregular);
  window.irregular[window.irregular_count++ % kMostIrregular] = {*addresses.values, addresses.lanes};
}

bool LaneRaceCheck::vouches_for_batch(const BlockEntry& entry, const LoadBatch& batch) const {
  const std::vector<LaneWindow::Extent>& extents = entry.state.lanes.lds.extents;
  return !is_on_ || extents.empty() ||
         std::ranges::none_of(batch.bases(), [&extents](const LoadBatch::Base& base) {
           const LaneWindow::Range range{base.begin(), base.end()};
           return extents.front().listed_stores.meets(range) || extents.front().tabled_writes.meets(range);
         });
}

void LaneRaceCheck::pass_batch(const BlockEntry& entry, const LoadBatch& batch) const {
  if (!is_on_) return;
  LaneWindow& window = entry.state.lanes.lds;
  LaneWindow::Extent& extent = extent_in(window, nullptr);
  for (const LoadBatch::Base& base : batch.bases()) extent.listed_loads.cover({base.begin(), base.end()});
  for (const LoadBatch::Load& load : batch.loads()) {
    const LoadBatch::Base& base = batch.bases()[load.base];
    append_listed(window.loads, {{base.begin(load.distance), base.end(load.distance)},
                                 base.addresses.first + load.distance,
                                 load.site,
                                 0,
                                 base.arrangement.pattern,
                                 base.addresses.width,
                                 load.is_volatile});
  }
}

}  // namespace gcn::check
