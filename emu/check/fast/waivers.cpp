// The part of LaunchChecker that lets whole stretches run unobserved. Whatever is out of the ordinary, it
// leaves to the checks of single instructions, before it has changed anything.
#include "emu/check/fast/load_batch.hpp"
#include "emu/check/fast/stretch_check.hpp"
#include "emu/check/launch_checker.hpp"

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
  const uint64_t limit = plain.lds_limit(moment.wave(), lds_bytes_);
  if (begin >= limit || begin + bytes > limit || has_loads_into_lds_) return false;
  group.lds.reach(begin + bytes);
  return !plain.shape.reads() || group.lds.is_defined(begin, begin + bytes) ||
         !group.lds.may_be_undefined(footprints_.of(addresses, arrangement));
}

inline bool LaunchChecker::locate_plain_access(const Moment& moment, SitePlan& plan, GroupState& group,
                                               WaveState& wave, const Located* like, Located& located) {
  const PlainAccess& plain = *plan.plain;
  if (!plain.locate(moment.wave(), scans_, located.addresses)) return false;
  if (plain.space == emu::Space::scratch)
    return take_private_access(moment, plain, located.addresses, wave.scratch);
  const bool is_alike = like != nullptr && (like->addresses.first - located.addresses.first) % 4 == 0;
  located.arrangement = is_alike ? like->arrangement : &located.own_arrangement;
  if (!is_alike) footprints_.arrange(located.addresses, plan.shapes, located.own_arrangement);
  if (!plain.is_sound(located.addresses, located.arrangement->span)) return false;
  if (&moment.blamed != &moment.facts && plans_[moment.blamed.site.number]->atomic_in_source) return false;
  for (unsigned part = 0; part < plain.parts; ++part) {
    if (!is_ordinary(moment, plain, plain.part_of(located.addresses, part), *located.arrangement, group))
      return false;
  }
  return true;
}

inline void LaunchChecker::take_plain_access(const Moment& moment, const SitePlan& plan, GroupState& group,
                                             WaveState& wave, const Located& located) {
  const PlainAccess& plain = *plan.plain;
  if (plain.space == emu::Space::scratch) return;
  const Arrangement& arrangement = *located.arrangement;
  const SiteId site = &moment.blamed == &plan.facts ? plan.number : moment.blamed.site.number;
  const WaveClock& clock = group.races.clock.waves[moment.wave().index];
  const bool in_lds = plain.space == emu::Space::lds;
  const bool may_race =
      checks_races_ && (!plain.shape.scalar || buffers_.at(located.addresses.first).writable);
  for (unsigned part = 0; part < plain.parts; ++part) {
    const LaneAddresses addresses = plain.part_of(located.addresses, part);
    const bool checks_promise =
        plan.promise != nullptr &&
        PromiseCheck::may_break(addresses.width, addresses.first | arrangement.span.bits, *plan.promise);
    const bool checks_race = may_race && !races_.put_off(site, group.races, clock, plain.space,
                                                         plain.shape.kind, addresses, arrangement);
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
}

// A private dword of all lanes is one line of the wave's scratch.
bool LaunchChecker::take_private_access(const Moment& moment, const PlainAccess& plain,
                                        const LaneAddresses& addresses, ShadowMemory& scratch) {
  const uint32_t base = addresses.base();
  const bool has_vgpr = plain.shape.address_registers[0].count != 0;
  const LaneSpan span = has_vgpr ? scans_.span(*addresses.values, base, addresses.lanes) : LaneSpan();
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
      : checker_(checker), last_(*checker.plans_[sites.back()->number]) {
    for (const emu::Site* site : sites) {
      SitePlan& member = *checker.plans_[site->number];
      if (member.plain) add_access(member);
      plan_.append(member.hazards, member.waits, member.flow);
    }
  }

  bool applies(const emu::Running& now) override {
    // Unrolled code has more plans than the host's cache holds, so they are fetched side by side.
    plan_.prefetch();
    for (const Access& access : accesses().first(has_batch_ ? 0 : access_count_)) {
      __builtin_prefetch(&access.plan->plain);
      __builtin_prefetch(&access.plan->plain->parts);
      __builtin_prefetch(&access.plan->waits);
      __builtin_prefetch(&access.plan->waits.data);
    }
    GroupState& group = checker_.state_of(now.group);
    WaveState& wave = group.waves[now.wave.index];
    const emu::LaneMask exec = now.wave.exec();
    const bool is_clean = plan_.reads_only_defined(wave.registers, exec);
    if (plan_.has_hazard(wave.hazards) || (!is_clean && !plan_.can_follow_blindly(wave.registers, exec)))
      return false;
    if (access_count_ != 0 && !take_batch(now, group, wave) && !take_accesses(now, group, wave)) return false;
    is_clean ? plan_.define_results(wave.registers, exec)
             : plan_.follow_blindly(now, wave.calls, checker_.value_flow_, wave.registers);
    plan_.pass_hazards(wave.hazards);
    plan_.pass_waits(now, wave.calls, wave.scoreboard, checker_.reporter_);
    wave.latest = &last_;
    return true;
  }

  void reaches_barrier(const emu::Running& now) override {
    WaveState& wave = checker_.state_of(now.group).waves[now.wave.index];
    checker_.do_duty({now, last_.facts, wave.calls.blame(last_.facts)}, Duty::barrier, wave);
  }

 private:
  struct Access {
    SitePlan* plan = nullptr;
    /// The index of an earlier one with the same address registers and width.
    std::optional<size_t> like;
  };

  std::span<const Access> accesses() const { return {accesses_.data(), access_count_}; }

  void add_access(SitePlan& plan) {
    Access added{&plan};
    for (size_t index = 0; index < access_count_; ++index) {
      if (accesses_[index].plan->plain->lies_like(*plan.plain)) added.like = index;
    }
    accesses_.at(access_count_++) = added;
    batch_.add({*plan.plain, plan.facts.site.number, plan.shapes, plan.promise});
    has_batch_ = batch_.is_worthwhile();
  }

  bool take_batch(const emu::Running& now, GroupState& group, const WaveState& wave) {
    return has_batch_ && now.wave.exec() != 0 && !wave.calls.may_blame_caller() &&
           !checker_.has_loads_into_lds_ &&
           batch_.take({now.wave, checker_.scans_, checker_.footprints_, group.lds, checker_.lds_bytes_,
                        group.races});
  }

  bool take_accesses(const emu::Running& now, GroupState& group, WaveState& wave) {
    std::array<Located, kMostAccesses>& located = checker_.located_;
    const auto for_all = [&](auto visit) {
      for (size_t index = 0; index < access_count_; ++index) {
        SitePlan& plan = *accesses_[index].plan;
        const bool is_idle = now.wave.exec() == 0 && !plan.plain->shape.scalar;
        if (!is_idle && !visit(Moment{now, plan.facts, wave.calls.blame(plan.facts)}, plan, index))
          return false;
      }
      return true;
    };
    return for_all([&](const Moment& moment, SitePlan& plan, size_t index) {
             const std::optional<size_t> like = accesses_[index].like;
             return checker_.locate_plain_access(moment, plan, group, wave, like ? &located[*like] : nullptr,
                                                 located[index]);
           }) &&
           for_all([&](const Moment& moment, const SitePlan& plan, size_t index) {
             checker_.take_plain_access(moment, plan, group, wave, located[index]);
             return true;
           });
  }

  LaunchChecker& checker_;
  size_t access_count_ = 0;
  bool has_batch_ = false;
  const SitePlan& last_;

  StretchPlan plan_;
  std::array<Access, kMostAccesses> accesses_{};
  LoadBatch batch_;
};

// All accesses are checked at the start, so a later one must find its registers and memory as they are then.
bool LaunchChecker::lets_join(std::span<const emu::Site* const> sites, const emu::Site& access) {
  const SitePlan& joining = *plans_[access.number];
  const auto is_load = [](const SitePlan& plan) { return plan.plain->shape.kind == emu::AccessKind::load; };
  size_t accesses = 1;
  for (const emu::Site* site : sites) {
    const SitePlan& member = *plans_[site->number];
    if (member.facts.writes.intersects(joining.facts.reads)) return false;
    if (member.plain && (!is_load(member) || ++accesses > kMostAccesses)) return false;
  }
  return is_load(joining);
}

std::unique_ptr<emu::Waiver> LaunchChecker::waiver_for(std::span<const emu::Site* const> sites) {
  return std::make_unique<StretchWaiver>(*this, sites);
}

}  // namespace gcn::check
