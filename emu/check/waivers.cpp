// The part of LaunchChecker that lets whole stretches run unobserved. Whatever is out of the ordinary, it
// leaves to the checks of single instructions, before it has changed anything.
#include "emu/check/launch_checker.hpp"
#include "emu/check/stretch_check.hpp"
#include "emu/check/undefined_use.hpp"

namespace gcn::check {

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
           !memory_flow_.may_be_undefined(footprints_.of(addresses, arrangement), nullptr);
  }
  const uint64_t limit =
      std::min(lds_bytes_, plain.limited_by_m0 ? moment.wave().m0() & kM0LdsField : UINT32_MAX);
  if (begin >= limit || begin + bytes > limit || has_loads_into_lds_) return false;
  group.lds.reach(begin + bytes);
  return !plain.shape.reads() || group.lds.is_defined(begin, begin + bytes) ||
         !group.lds.may_be_undefined(footprints_.of(addresses, arrangement));
}

inline bool LaunchChecker::take_plain_access(const Moment& moment, SitePlan& plan, GroupState& group,
                                             WaveState& wave) {
  const PlainAccess& plain = *plan.plain;
  const std::optional<LaneAddresses> located = plain.locate(moment.wave(), scans_);
  if (!located) return false;
  if (plain.space == emu::Space::scratch) return take_private_access(moment, plain, *located, wave.scratch);
  const Arrangement arrangement = footprints_.arrangement_of(*located, plan.shapes);
  if (!plain.is_sound(*located, arrangement.span)) return false;
  if (&moment.blamed != &moment.facts && plans_[moment.blamed.site.number]->atomic_in_source) return false;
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
                                                         addresses, arrangement);
    const bool defines =
        plain.shape.kind == emu::AccessKind::store && (in_lds || !buffers_.at(addresses.first).is_defined());
    if (!checks_promise && !checks_race && !defines) continue;

    const Footprint& footprint = footprints_.of(addresses, arrangement);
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

class LaunchChecker::StretchWaiver final : public emu::Waiver {
 public:
  StretchWaiver(LaunchChecker& checker, std::span<const emu::Site* const> sites)
      : checker_(checker),
        last_(*checker.plans_[sites.back()->number]),
        ends_at_barrier_(last_.duty == Duty::barrier) {
    if (SitePlan& first = *checker.plans_[sites.front()->number]; first.plain) access_ = &first;
    for (const emu::Site* site : sites) {
      const SitePlan& member = *checker.plans_[site->number];
      plan_.append(member.hazards, member.waits, member.flow);
    }
  }

  bool applies(const emu::Running& now) override {
    // Unrolled code has more plans than the host's cache holds, so they are fetched side by side.
    plan_.prefetch();
    if (access_ != nullptr) {
      __builtin_prefetch(&access_->plain);
      __builtin_prefetch(&access_->plain->parts);
      __builtin_prefetch(&access_->waits);
      __builtin_prefetch(&access_->waits.data);
    }
    GroupState& group = checker_.state_of(now.group);
    WaveState& wave = group.waves[now.wave.index];
    const emu::LaneMask exec = now.wave.exec();
    const bool is_clean = plan_.reads_only_defined(wave.registers, exec);
    if (plan_.has_hazard(wave.hazards) || (!is_clean && !plan_.can_follow_blindly(wave.registers, exec)))
      return false;
    if (access_ != nullptr && (exec != 0 || access_->plain->shape.scalar)) {
      const Moment moment{now, access_->facts, wave.calls.blame(access_->facts)};
      if (!checker_.take_plain_access(moment, *access_, group, wave)) return false;
    }
    is_clean ? plan_.define_results(wave.registers, exec)
             : plan_.follow_blindly(now, wave.calls, checker_.value_flow_, wave.registers);
    plan_.pass_hazards(wave.hazards);
    plan_.pass_waits(now, wave.calls, wave.scoreboard, checker_.reporter_);
    wave.latest = &last_;
    if (ends_at_barrier_)
      checker_.do_duty({now, last_.facts, wave.calls.blame(last_.facts)}, Duty::barrier, wave);
    return true;
  }

 private:
  LaunchChecker& checker_;
  SitePlan* access_ = nullptr;
  const SitePlan& last_;
  bool ends_at_barrier_;
  StretchPlan plan_;
};

std::unique_ptr<emu::Waiver> LaunchChecker::waiver_for(std::span<const emu::Site* const> sites) {
  return std::make_unique<StretchWaiver>(*this, sites);
}

}  // namespace gcn::check
