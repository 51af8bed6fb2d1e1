#include "emu/check/sync/barriers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "emu/check/state.hpp"

namespace gcn::check {

BarrierCheck::BarrierCheck(Common& common)
    : reporter_(common.reporter),
      is_compiled_(common.facts.is_compiled),
      is_marked_(common.source.has_marks()) {}

void BarrierCheck::group_begins(const emu::Workgroup& group, GroupState& state) const {
  if (is_marked_) return;
  state.barriers.are_out_of_step = false;
  state.barriers.waves.resize(group.waves.size());
  for (const emu::Wave& wave : group.waves) {
    GroupBarriers::Arrival& arrival = state.barriers.waves[wave.index];
    arrival.items = wave.exec();
    arrival.missed.lanes = 0;
  }
}

void BarrierCheck::reaches_barrier(const Context& at) {
  if (is_marked_) return;
  GroupBarriers::Arrival& wave = at.group.barriers.waves[at.wave().index];
  wave.barrier = &at.facts;
  wave.place = at.place(at.wave().exec());
  if (is_compiled_ && wave.place.lanes != 0 && (wave.missed.lanes != 0 || wave.place.lanes != wave.items))
    check_lanes(at, wave);
}

// Lanes that miss a barrier may merely have returned. Once they turn up at a later one, they had not.
[[gnu::noinline]] void BarrierCheck::check_lanes(const ProgramPoint& point, GroupBarriers::Arrival& wave) {
  if (const emu::LaneMask back = wave.missed.lanes & wave.place.lanes; back != 0) {
    wave.missed.lanes = back;
    reporter_.report(
        {emu::FindingKind::barrier_divergence, wave.missed, point.place(back), "the barrier that they reach"},
        [] {
          return "some work-items skip this barrier and reach a later one; all of a workgroup must reach the "
                 "same barriers";
        });
  }
  wave.missed = point.place(wave.items & ~wave.place.lanes);
  if (wave.missed.lanes == 0) return;
  reporter_.report(
      {.kind = emu::FindingKind::barrier_divergence, .place = wave.missed, .severity = Severity::note}, [] {
        return "some work-items of the workgroup do not reach this barrier; GCN lets the others go on, but "
               "the language leaves it undefined";
      });
}

void BarrierCheck::wave_ends(const emu::Running& now, GroupState& state) const {
  if (is_marked_) return;
  GroupBarriers::Arrival& wave = state.barriers.waves[now.wave.index];
  const SitePlan* last = state.waves[now.wave.index].latest;
  wave.place = now.wave.place(last != nullptr ? last->facts.site.pc : now.wave.pc, wave.items);
}

void BarrierCheck::barrier_releases(const emu::Workgroup& group, GroupState& state) {
  if (is_marked_) return;
  GroupBarriers& barriers = state.barriers;
  const auto waits = [](const emu::Wave& wave) { return wave.status != emu::WaveStatus::ended; };
  const uint32_t leader = std::ranges::find_if(group.waves, waits)->index;
  const GroupBarriers::Arrival& first = barriers.waves[leader];
  const auto is_in_same_call = [&](uint32_t wave) {
    return std::ranges::equal(state.waves[wave].calls.calls(), state.waves[leader].calls.calls(), {},
                              &emu::Call::pc, &emu::Call::pc);
  };
  for (const emu::Wave& wave : group.waves) {
    const GroupBarriers::Arrival& other = barriers.waves[wave.index];
    if (!waits(wave)) {
      if (barriers.are_out_of_step) continue;
      reporter_.report({emu::FindingKind::barrier_divergence, first.place, other.place,
                        "where the other wave ended", Severity::note},
                       [&] {
                         return fmt::format(
                             "wave {} ended without reaching this barrier; GCN lets the others go on, but "
                             "the language leaves it undefined",
                             wave.index);
                       });
    } else if (is_compiled_ && (other.barrier != first.barrier || !is_in_same_call(wave.index))) {
      barriers.are_out_of_step = true;
      reporter_.report(
          {emu::FindingKind::barrier_divergence, first.place, other.place, "the other barrier"}, [&] {
            return fmt::format(
                "waves {} and {} of one workgroup wait at different barriers, and release each other", leader,
                wave.index);
          });
    }
  }
}

}  // namespace gcn::check
