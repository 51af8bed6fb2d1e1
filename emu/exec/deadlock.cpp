#include "emu/exec/deadlock.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "emu/exec/forecast.hpp"
#include "emu/exec/item_lanes.hpp"
#include "emu/exec/lane_names.hpp"

namespace gcn::emu {
namespace {

constexpr size_t kMostStuckPlaces = 8;

/// The waves that are stuck at one instruction. The first stands for all.
struct StuckWaves {
  Place place;
  bool is_at_barrier;
  std::string awaited;
  /// The work-items that its loop leaves out.
  LaneMask idle_lanes;
  uint64_t count = 1;
};

void add_stuck(std::vector<StuckWaves>& all, const StuckWaves& wave) {
  const auto known = std::ranges::find_if(all, [&](const StuckWaves& other) {
    return other.place.pc == wave.place.pc && (other.idle_lanes != 0) == (wave.idle_lanes != 0);
  });
  if (known == all.end()) return all.push_back(wave);
  ++known->count;
}

bool has_begun(std::span<const ComputeUnit> units, const Residency& residency) {
  return units[residency.compute_unit].peek(residency.slot) != nullptr;
}

/// While memory stays as it is, each wave's future is its own: barriers can only hold it back.
bool is_stuck(Forecaster& forecaster, const Dispatch& dispatch, std::span<ComputeUnit> units,
              const Residency& residency, std::vector<StuckWaves>& stuck) {
  const Workgroup& group = *units[residency.compute_unit].peek(residency.slot);
  const std::span<const std::byte> lds = units[residency.compute_unit].window_of(residency.slot);
  // The most barriers that the workgroup can still pass, and the fewest that a wave needs to do something.
  uint64_t passable = UINT64_MAX;
  uint64_t needed = UINT64_MAX;
  bool spins = false;
  std::vector<std::pair<const Wave*, Forecast>> forecasts;
  for (const Wave& wave : group.waves) {
    if (wave.status == WaveStatus::ended) continue;
    const Forecast& forecast = forecasts.emplace_back(&wave, forecaster.forecast(wave, lds)).second;
    if (forecast.fate == Forecast::Fate::may_progress) needed = std::min(needed, forecast.barriers);
    if (needed == 0) return false;
    if (forecast.fate != Forecast::Fate::spins) continue;
    spins = true;
    if (!forecast.has_barrier) passable = std::min(passable, forecast.barriers);
  }
  if (!spins || (needed != UINT64_MAX && needed <= passable)) return false;

  for (const auto& [wave, forecast] : forecasts) {
    const LaneMask items = item_lanes(dispatch, *wave);
    if (wave->status == WaveStatus::at_barrier && passable == 0) {
      add_stuck(stuck, {wave->place(wave->pc - sizeof(uint32_t), wave->exec()), true, "", 0});
    } else if (forecast.fate == Forecast::Fate::spins &&
               (forecast.has_barrier || forecast.barriers <= passable)) {
      add_stuck(stuck, {forecast.place, false, forecast.awaited, items & ~forecast.place.lanes});
    }
  }
  return true;
}

std::string describe_wait(const StuckWaves& waves) {
  const bool is_one = waves.count == 1;
  const std::string subject = is_one ? "this wave" : fmt::format("{} waves", waves.count);
  const std::string_view ending = is_one ? "s" : "";
  if (waves.is_at_barrier)
    return fmt::format("{} wait{} at this barrier for the rest of the workgroup", subject, ending);
  if (waves.awaited.empty()) return fmt::format("{} repeat{} a loop that can never end", subject, ending);
  return fmt::format("{} wait{} for a change of {}", subject, ending, waves.awaited);
}

Fault fault_of(std::vector<StuckWaves> stuck, uint64_t groups_not_begun) {
  // The likeliest cause comes first: lanes that are cut off from their wave, and then any that wait for
  // memory.
  std::ranges::stable_sort(stuck, {}, [](const StuckWaves& waves) {
    return waves.is_at_barrier ? 3 : waves.awaited.empty() ? 2 : waves.idle_lanes == 0 ? 1 : 0;
  });
  stuck.resize(std::min(stuck.size(), kMostStuckPlaces));
  const StuckWaves& first = stuck.front();
  Fault fault{FaultKind::deadlock, "no wave can go on: " + describe_wait(first), {}};
  if (groups_not_begun != 0) {
    fault.message +=
        fmt::format("; {} more workgroup{} cannot begin until one ends, since the device is full",
                    groups_not_begun, groups_not_begun == 1 ? "" : "s");
  }
  if (first.idle_lanes != 0) {
    const bool is_one = std::has_single_bit(first.idle_lanes);
    fault.message += fmt::format(
        "; {} {} left the loop, or skipped it, and wait{} for the others, since the lanes of a wave run in "
        "lockstep",
        describe_lanes(first.idle_lanes), is_one ? "has" : "have", is_one ? "s" : "");
  }
  for (const StuckWaves& waves : stuck) {
    fault.places.push_back(waves.place);
    fault.roles.push_back(&waves == &first ? "" : describe_wait(waves));
  }
  return fault;
}

}  // namespace

bool do_youngest_wait(const SharedLaunch& launch, std::span<ComputeUnit> units) {
  constexpr ptrdiff_t kLookedAt = 4;
  std::vector<Residency> begun = residents_of(units);
  std::erase_if(begun, [&](const Residency& residency) { return !has_begun(units, residency); });
  if (std::ssize(begun) < kLookedAt) return false;
  Forecaster forecaster(launch.dispatch, launch.memory, launch.gds);
  std::vector<StuckWaves> stuck;
  return std::ranges::all_of(std::span(begun).last(kLookedAt), [&](const Residency& residency) {
    return is_stuck(forecaster, launch.dispatch, units, residency, stuck);
  });
}

std::optional<Fault> find_deadlock(const SharedLaunch& launch, std::span<ComputeUnit> units,
                                   uint64_t groups_finished, bool counts_idle_loops) {
  const std::vector<Residency> residents = residents_of(units);
  if (!std::ranges::all_of(residents,
                           [&](const Residency& residency) { return has_begun(units, residency); }))
    return std::nullopt;
  Forecaster forecaster(launch.dispatch, launch.memory, launch.gds);
  std::vector<StuckWaves> stuck;
  for (const Residency& residency : residents) {
    if (!is_stuck(forecaster, launch.dispatch, units, residency, stuck)) return std::nullopt;
  }
  const bool waits =
      std::ranges::any_of(stuck, [](const StuckWaves& waves) { return !waves.awaited.empty(); });
  if (stuck.empty() || (!waits && !counts_idle_loops)) return std::nullopt;
  return fault_of(std::move(stuck), launch.dispatch.total_groups() - groups_finished - residents.size());
}

}  // namespace gcn::emu
