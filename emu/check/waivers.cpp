// The part of LaunchChecker that lets whole stretches run unobserved. Whatever is out of the ordinary, it
// leaves to the checks of single instructions, before it has changed anything.
#include "emu/check/launch_checker.hpp"
#include "emu/check/undefined_use.hpp"

namespace gcn::check {

bool LaunchChecker::waives(const emu::Running& now, std::span<const emu::Site* const> sites) {
  SitePlan& first = *plans_[sites.front()->number];
  if (!first.stretch) [[unlikely]] {
    first.stretch = std::make_unique<StretchPlan>();
    for (const emu::Site* site : sites) {
      first.stretch_end = plans_[site->number].get();
      first.stretch->append(first.stretch_end->hazards, first.stretch_end->waits, first.stretch_end->flow);
    }
  }
  GroupState& group = state_of(now.group);
  WaveState& wave = group.waves[now.wave.index];
  const emu::LaneMask exec = now.wave.exec();
  if (!first.stretch->is_harmless(exec, wave.hazards, wave.registers)) return false;
  if (first.plain && (exec != 0 || first.plain->shape.scalar) &&
      !take_plain_access({now, first.facts, wave.calls.blame(first.facts)}, first, group, wave)) {
    return false;
  }
  first.stretch->pass(now, wave.calls, wave.hazards, wave.scoreboard, wave.registers, reporter_);
  wave.latest = first.stretch_end;
  return true;
}

inline bool LaunchChecker::is_ordinary(const Moment& moment, const PlainAccess& plain,
                                       const LaneAddresses& addresses, const Arrangement& arrangement,
                                       GroupState& group) {
  const uint64_t begin = addresses.first + arrangement.span.lowest;
  const uint64_t bytes = int64_t{arrangement.span.highest} - arrangement.span.lowest + addresses.width;
  if (plain.space == emu::Space::global) {
    const emu::Region* region = launch_.device().memory().find(begin, bytes);
    if (region == nullptr || buffers_.has_parts()) return false;
    if (plain.shape.writes()) return region->allows_store_at(begin);
    return buffers_.at(begin).is_defined() ||
           !memory_flow_.may_be_undefined(footprints_.of(addresses, arrangement.shape), nullptr);
  }
  const uint64_t limit =
      std::min(lds_bytes_, plain.limited_by_m0 ? moment.wave().m0() & kM0LdsField : UINT32_MAX);
  if (begin >= limit || begin + bytes > limit || has_loads_into_lds_) return false;
  group.lds.reach(begin + bytes);
  return !plain.shape.reads() || group.lds.is_defined(begin, begin + bytes) ||
         !group.lds.may_be_undefined(footprints_.of(addresses, arrangement.shape));
}

bool LaunchChecker::take_plain_access(const Moment& moment, SitePlan& plan, GroupState& group,
                                      WaveState& wave) {
  const PlainAccess& plain = *plan.plain;
  const std::optional<LaneAddresses> located = plain.locate(moment.wave(), scans_);
  if (!located) return false;
  if (plain.space == emu::Space::scratch) return take_private_access(moment, plain, *located, wave.scratch);
  const Arrangement arrangement = footprints_.arrangement_of(*located, plan.shapes);
  if (!plain.is_sound(*located, arrangement.span) || plans_[moment.blamed.site.number]->atomic_in_source)
    return false;
  std::array<LaneAddresses, 2> parts{*located, *located};
  parts[1].first += plain.step;
  for (unsigned part = 0; part < plain.parts; ++part) {
    if (!is_ordinary(moment, plain, parts[part], arrangement, group)) return false;
  }

  const bool in_lds = plain.space == emu::Space::lds;
  const bool may_race = checks_races_ && (!plain.shape.scalar || buffers_.at(located->first).writable);
  for (unsigned part = 0; part < plain.parts; ++part) {
    const LaneAddresses& addresses = parts[part];
    const bool checks_promise =
        plan.promise != nullptr &&
        PromiseCheck::may_break(addresses.width, addresses.first | arrangement.span.bits, *plan.promise);
    const bool checks_race = may_race && !races_.put_off(moment, group.races, plain.space, plain.shape.kind,
                                                         addresses, arrangement.shape);
    const bool defines =
        plain.shape.kind == emu::AccessKind::store && (in_lds || !buffers_.at(addresses.first).is_defined());
    if (!checks_promise && !checks_race && !defines) continue;

    const Footprint& footprint = footprints_.of(addresses, arrangement.shape);
    if (defines) memory_flow_.define(footprint, in_lds ? &group.lds : nullptr);
    if (checks_promise || checks_race) plain.describe(part, addresses, moment.wave(), scans_, record_);
    if (checks_promise) wave.promises.check(moment, record_, footprint, *plan.promise, reporter_);
    if (checks_race)
      races_.check(moment, group.races, record_, footprint,
                   {.returns = static_cast<bool>(plain.shape.destination)});
  }
  return true;
}

// A private dword of all lanes is one line of the wave's scratch.
bool LaunchChecker::take_private_access(const Moment& moment, const PlainAccess& plain,
                                        const LaneAddresses& addresses, ShadowMemory& scratch) {
  const uint32_t base = addresses.base();
  const LaneSpan span = scans_.span(*addresses.values, base, addresses.lanes);
  const uint64_t end = addresses.first + span.highest + addresses.width;
  if (!plain.is_sound(addresses, span) || end > launch_.dispatch().private_bytes_per_item) return false;
  if (end * emu::kWaveSize > moment.wave().scratch.size()) return false;
  scratch.reach(end * emu::kWaveSize);

  emu::LaneMask undefined = 0;
  const auto visit = [&](uint64_t address, emu::LaneMask lanes) {
    for (uint64_t line = address / 4; line < (address + addresses.width) / 4; ++line) {
      if (plain.shape.writes()) scratch.line(line).define(lanes);
      undefined |= scratch.line(line).undefined() & lanes;
    }
  };
  if (span.lowest == span.highest) {
    visit(addresses.first, addresses.lanes);
  } else if (!scratch.is_defined((addresses.first + span.lowest) * emu::kWaveSize, end * emu::kWaveSize)) {
    emu::for_each_lane(addresses.lanes, [&](unsigned lane) {
      visit(addresses.first + static_cast<int32_t>((*addresses.values)[lane] - base), emu::lane_bit(lane));
    });
  }
  return undefined == 0;
}

}  // namespace gcn::check
