#include "emu/check/sync/barriers.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace gcn::check {

using emu::FindingKind;

void BarrierCheck::reset(const emu::Workgroup& group, bool for_every_item) {
  for_every_item_ = for_every_item;
  out_of_step_ = false;
  waves_.clear();
  for (const emu::Wave& wave : group.waves)
    waves_.push_back({.place = wave.place(wave.pc, 0), .items = wave.exec()});
}

void BarrierCheck::arrive(const Moment& moment, const Blame& calls, Reporter& reporter) {
  Attendance& wave = waves_[moment.wave().index];
  wave.barrier = &moment.facts;
  wave.calls = &calls;
  wave.place = moment.place(moment.wave().exec());
  if (for_every_item_ && wave.place.lanes != 0) check_lanes(moment, wave, reporter);
}

// Lanes that miss a barrier may merely have returned. Once they turn up at a later one, they had not.
void BarrierCheck::check_lanes(const Moment& moment, Attendance& wave, Reporter& reporter) {
  if (const emu::LaneMask back = wave.missed.lanes & wave.place.lanes; back != 0) {
    wave.missed.lanes = back;
    reporter.report(
        {FindingKind::barrier_divergence, wave.missed, moment.place(back), "the barrier that they reach"},
        [] {
          return "some work-items skip this barrier and reach a later one; all of a workgroup must reach the "
                 "same barriers";
        });
  }
  wave.missed = moment.place(wave.items & ~wave.place.lanes);
  if (wave.missed.lanes == 0) return;
  reporter.report({.kind = FindingKind::barrier_divergence, .place = wave.missed, .severity = Severity::note},
                  [] {
                    return "some work-items of the workgroup do not reach this barrier; GCN lets the others "
                           "go on, but OpenCL "
                           "leaves it undefined";
                  });
}

void BarrierCheck::end(const emu::Wave& wave, const SiteFacts& last) {
  waves_[wave.index].place = wave.place(last.site.pc, waves_[wave.index].items);
}

void BarrierCheck::release(const emu::Workgroup& group, Reporter& reporter) {
  const auto waits = [](const emu::Wave& wave) { return wave.status == emu::WaveStatus::at_barrier; };
  const Attendance& first = waves_[std::find_if(group.waves.begin(), group.waves.end(), waits)->index];
  for (const emu::Wave& wave : group.waves) {
    const Attendance& other = waves_[wave.index];
    if (!waits(wave)) {
      if (out_of_step_) continue;
      const Sighting sighting{FindingKind::barrier_divergence, first.place, other.place,
                              "where the other wave ended", Severity::note};
      reporter.report(sighting, [&] {
        return fmt::format(
            "wave {} ended without reaching this barrier; GCN lets the others go on, but OpenCL "
            "leaves it undefined",
            wave.index);
      });
    } else if (other.barrier != first.barrier ||
               !std::ranges::equal(other.calls->calls(), first.calls->calls(), {}, &emu::Call::pc,
                                   &emu::Call::pc)) {
      out_of_step_ = true;
      reporter.report({FindingKind::barrier_divergence, first.place, other.place, "the other barrier"}, [&] {
        return fmt::format(
            "waves {} and {} of one workgroup wait at different barriers, and release each other",
            first.place.wave, wave.index);
      });
    }
  }
}

}  // namespace gcn::check
