// The fast path: it lets a straight run of instructions go unwatched, as compiled code, if every check
// vouches for it. It has no rule of any check.
#include "emu/check/fast/load_batch.hpp"
#include "emu/check/fast/planned_access.hpp"
#include "emu/check/launch_checker.hpp"

namespace gcn::check {
namespace {

constexpr size_t kMostAccessesInBlock = 16;

bool is_plain_load(const SitePlan& plan) { return plan.plain->shape.kind == emu::AccessKind::load; }

}  // namespace

class LaunchChecker::Guard final : public emu::BlockGuard {
 public:
  Guard(LaunchChecker& checker, std::span<const emu::Site* const> sites)
      : checker_(checker), last_(*checker.plans_[sites.back()->number]) {
    for (const emu::Site* site : sites) {
      SitePlan& plan = *checker.plans_[site->number];
      block_.sites.push_back(&plan);
      if (plan.plain) add_access(plan);
    }
    has_batch_ = batch_.is_worthwhile();
    checker.checks_.each([&](auto& check) { check.plan_block(block_); });
  }

  bool admits(const emu::Running& now) override {
    prefetch();
    GroupState& group = checker_.state_of(now.group);
    const BlockEntry entry{now, block_, group.waves[now.wave.index], group};
    if (!checker_.checks_.all([&](auto& check) { return check.vouches_for_block(entry); })) return false;
    if (!accesses_.empty() && !pass_batch(entry) && !pass_accesses(entry)) return false;
    checker_.checks_.each([&](auto& check) { check.pass_block(entry); });
    entry.state.latest = &last_;
    return true;
  }

  void reaches_barrier(const emu::Running& now) override {
    const Context at = checker_.context_at(now, last_);
    checker_.checks_.each([&](auto& check) { check.reaches_barrier(at); });
  }

 private:
  /// Where one memory instruction of a block goes, this time.
  struct Located {
    LaneAddresses addresses;
    /// Its own, or that of an earlier instruction with the same address registers.
    const Arrangement* arrangement = nullptr;
    Arrangement own_arrangement;
    const emu::Region* region = nullptr;
  };

  struct MemoryInstruction {
    SitePlan* plan = nullptr;
    /// The index of an earlier one with the same address registers and width.
    std::optional<size_t> like;
    Located located;
  };

  void add_access(SitePlan& plan) {
    MemoryInstruction added{&plan};
    for (size_t index = 0; index < accesses_.size(); ++index) {
      if (accesses_[index].plan->plain->lies_like(*plan.plain)) added.like = index;
    }
    accesses_.push_back(added);
    batch_.add(plan);
  }

  /// Unrolled code has more plans than the host's cache holds, so they are fetched side by side.
  void prefetch() const {
    __builtin_prefetch(&block_.values.results);
    __builtin_prefetch(block_.hazards.cache.data());
    for (const WaitBlock::Segment& segment : block_.waits.segments) __builtin_prefetch(&segment.change);
    if (has_batch_) return;
    for (const MemoryInstruction& access : accesses_) {
      __builtin_prefetch(&access.plan->plain);
      __builtin_prefetch(&access.plan->number);
      __builtin_prefetch(&access.plan->waits);
    }
  }

  bool pass_batch(const BlockEntry& entry) {
    const bool is_vouched =
        has_batch_ && entry.now.wave.exec() != 0 && !entry.state.calls.may_blame_caller() &&
        batch_.locate(entry.now.wave, checker_.common_) &&
        checker_.checks_.all([&](auto& check) { return check.vouches_for_batch(entry, batch_); });
    if (is_vouched) checker_.checks_.each([&](auto& check) { check.pass_batch(entry, batch_); });
    return is_vouched;
  }

  /// False where the hardware would round or drop a lane, or fault.
  bool locate(const emu::Wave& wave, MemoryInstruction& access) {
    Common& common = checker_.common_;
    const PlainAccess& plain = *access.plan->plain;
    Located& located = access.located;
    const LaneAddresses& addresses = located.addresses;
    if (!plain.locate(wave, common.scans, located.addresses)) return false;

    const Located* like = access.like ? &accesses_[*access.like].located : nullptr;
    located.arrangement = &located.own_arrangement;
    if (plain.space == emu::Space::scratch) {
      const bool has_vgpr = plain.shape.address_registers[0].count != 0;
      located.own_arrangement.span =
          has_vgpr ? common.scans.span(*addresses.values, addresses.base(), addresses.lanes) : LaneSpan();
    } else if (like != nullptr && (like->addresses.first - addresses.first) % 4 == 0) {
      located.arrangement = like->arrangement;
    } else {
      common.footprints.arrange(addresses, access.plan->patterns, located.own_arrangement);
    }
    const LaneSpan& span = located.arrangement->span;
    if (!plain.is_sound(addresses, span)) return false;

    const uint64_t begin = addresses.first + span.lowest + std::min(plain.step, 0);
    const uint64_t end = addresses.first + span.highest + std::max(plain.step, 0) + addresses.width;
    if (plain.space == emu::Space::global) {
      located.region = common.launch.device().memory().find(begin, end - begin);
      return located.region != nullptr && (!plain.shape.writes() || located.region->allows_store_at(begin));
    }
    const uint64_t limit = plain.space == emu::Space::lds ? plain.lds_limit(wave, wave.placement.lds.size)
                                                          : wave.scratch.size() / emu::kWaveSize;
    return begin < limit && end <= limit;
  }

  /// Calls visit(PlannedAccess) for each part of an instruction, while it gives true.
  template <class Visit>
  [[gnu::always_inline]] bool all_parts(const BlockEntry& entry, const MemoryInstruction& access,
                                        Visit visit) {
    const Context at = context_of(entry.now, *access.plan, entry.state, entry.group);
    const PlainAccess& plain = *access.plan->plain;
    const Located& located = access.located;
    for (unsigned part = 0; part < plain.parts; ++part) {
      if (!visit(PlannedAccess{at, checker_.common_, plain, part, plain.part_of(located.addresses, part),
                               *located.arrangement, located.region}))
        return false;
    }
    return true;
  }

  bool pass_accesses(const BlockEntry& entry) {
    const bool has_lanes = entry.now.wave.exec() != 0;
    const auto is_made = [&](const MemoryInstruction& access) {
      return has_lanes || access.plan->plain->shape.scalar;
    };
    const auto is_vouched = [this](const PlannedAccess& planned) {
      return checker_.checks_.all([&](auto& check) { return check.vouches_for_access(planned); });
    };
    const auto pass = [this](const PlannedAccess& planned) {
      checker_.checks_.each([&](auto& check) { check.pass_access(planned); });
      return true;
    };
    for (MemoryInstruction& access : accesses_) {
      if (is_made(access) && !(locate(entry.now.wave, access) && all_parts(entry, access, is_vouched)))
        return false;
    }
    for (const MemoryInstruction& access : accesses_) {
      if (is_made(access)) all_parts(entry, access, pass);
    }
    return true;
  }

  LaunchChecker& checker_;
  SitePlan& last_;
  bool has_batch_ = false;
  std::vector<MemoryInstruction> accesses_;
  BlockPlan block_;
  LoadBatch batch_;
};

emu::BlockRole LaunchChecker::role_in_block(const SitePlan& plan) {
  using enum emu::BlockRole;
  if (!common_.options.uses_fast_path ||
      !checks_.all([&](auto& check) { return check.vouches_for_site(plan); }))
    return none;
  if (plan.plain) return access;
  const SiteFacts& facts = plan.facts;
  const isa::Operation& operation = facts.operation;
  if (operation.op == isa::Op::s_nop || operation.op == isa::Op::s_waitcnt) return scalar;
  if (operation.op == isa::Op::s_barrier || operation.op == isa::Op::s_endpgm) return stop;
  if (operation.immediate == isa::Immediate::branch && operation.family == isa::Encoding::sopp) return branch;
  if (facts.is_memory() || !plan.flow.only_computes() || operation.writes.m0) return none;
  const bool sets_lanes = facts.writes.has(isa::kExec) || facts.writes.has(isa::kExec + 1);
  if (operation.unit == isa::Unit::scalar_alu) return sets_lanes ? sets_exec : scalar;
  return facts.lanewise && !sets_lanes ? vector : none;
}

// All accesses are checked at the start, so a later one must find its registers and memory as they are then.
bool LaunchChecker::lets_join(std::span<const emu::Site* const> sites, const emu::Site& access) {
  const SitePlan& joining = *plans_[access.number];
  size_t accesses = 1;
  for (const emu::Site* site : sites) {
    const SitePlan& member = *plans_[site->number];
    if (member.facts.writes.intersects(joining.facts.reads)) return false;
    if (member.plain && (!is_plain_load(member) || ++accesses > kMostAccessesInBlock)) return false;
  }
  return is_plain_load(joining);
}

std::unique_ptr<emu::BlockGuard> LaunchChecker::guard_for(std::span<const emu::Site* const> sites) {
  return std::make_unique<Guard>(*this, sites);
}

}  // namespace gcn::check
