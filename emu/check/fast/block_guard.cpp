// The fast path: it lets a straight run of instructions go unwatched, as compiled code, if every check
// vouches for it. It has no rule of any check.
#include <ranges>

#include "emu/check/fast/load_batch.hpp"
#include "emu/check/fast/planned_access.hpp"
#include "emu/check/launch_checker.hpp"

namespace gcn::check {
namespace {

constexpr ptrdiff_t kMostAccessesInBlock = 32;

bool writes_memory(const SitePlan& plan) { return plan.plain && plan.plain->shape.writes(); }

/// Whether checks can tell at the start of a block all that they would at `access`, which comes after
/// `earlier`.
bool is_independent(const SitePlan& access, const SitePlan& earlier) {
  if (earlier.fence || earlier.facts.writes.intersects(access.facts.reads)) return false;
  if (!writes_memory(earlier) || earlier.plain->space != access.plain->space) return true;
  // A race between stores depends on what memory holds before each.
  return writes_memory(access) ? access.plain->space == emu::Space::scratch : !access.may_be_discarded;
}

}  // namespace

class LaunchChecker::Guard final : public emu::BlockGuard {
 public:
  Guard(LaunchChecker& checker, std::span<const emu::Site* const> sites)
      : checker_(checker), last_(*checker.plans_[sites.back()->number]) {
    for (const emu::Site* site : sites) {
      SitePlan& plan = *checker.plans_[site->number];
      block_.sites.push_back(&plan);
      if (plan.plain) add_access(plan);
      if (plan.fence) fences_.push_back(&plan);
    }
    has_batch_ = batch_.is_worthwhile();
    ends_at_barrier_ = last_.facts.instruction.op == isa::Op::s_barrier;
    wants_end = ends_at_barrier_ || !fences_.empty();
    checker.checks_.each([&](auto& one) { one.plan_block(block_); });
  }

  [[gnu::flatten]] bool admits(const emu::Running& now) override {
    GroupState& group = checker_.state_of(now.group);
    const BlockEntry entry{now, block_, group.waves[now.wave.index], group};
    if (!checker_.checks_.all([&](auto& one) { return one.vouches_for_block(entry); })) return false;
    if (!accesses_.empty() && !(has_batch_ && pass_batch(entry)) && !pass_accesses(entry)) return false;
    checker_.checks_.each([&](auto& one) { one.pass_block(entry); });
    entry.state.latest = &last_;
    return true;
  }

  [[gnu::flatten]] void has_run(const emu::Running& now) override {
    for (SitePlan* fence : fences_) {
      const Context at = checker_.context_at(now, *fence);
      checker_.checks_.each([&](auto& one) { one.pass_fence(at); });
    }
    if (!ends_at_barrier_) return;
    const Context at = checker_.context_at(now, last_);
    checker_.checks_.each([&](auto& one) { one.reaches_barrier(at); });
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
    /// A region in which all checks ignore it, or null; and the version of the address space that has that.
    const emu::Region* input = nullptr;
    uint64_t memory_version = 0;
    bool is_made = false;
  };

  void add_access(SitePlan& plan) {
    MemoryInstruction added{&plan};
    for (size_t index = 0; index < accesses_.size(); ++index) {
      if (accesses_[index].plan->plain->lies_like(*plan.plain)) added.like = index;
    }
    accesses_.push_back(added);
    batch_.add(plan);
  }

  [[gnu::noinline, gnu::flatten]] bool pass_batch(const BlockEntry& entry) {
    const bool is_vouched =
        entry.now.wave.exec() != 0 && !entry.state.calls.may_blame_caller() &&
        batch_.locate(entry.now.wave, checker_.common_) &&
        checker_.checks_.all([&](auto& one) { return one.vouches_for_batch(entry, batch_); });
    if (is_vouched) checker_.checks_.each([&](auto& one) { one.pass_batch(entry, batch_); });
    return is_vouched;
  }

  /// For an access whose addresses are known. False where the hardware would round or drop a lane, or fault.
  bool is_sound(const emu::Wave& wave, MemoryInstruction& access) {
    Common& common = checker_.common_;
    const PlainAccess& plain = *access.plan->plain;
    Located& located = access.located;
    const LaneAddresses& addresses = located.addresses;

    const Located* like =
        access.like && accesses_[*access.like].is_made ? &accesses_[*access.like].located : nullptr;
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
      located.region = common.memory.find(begin, end - begin);
      return located.region != nullptr && (!plain.shape.writes() || located.region->allows_store_at(begin));
    }
    const uint64_t limit = plain.space == emu::Space::lds ? plain.lds_limit(wave, wave.placement.lds.size)
                                                          : wave.scratch.size() / emu::kWaveSize;
    return begin < limit && end <= limit;
  }

  /// Calls visit(PlannedAccess) for each part of an instruction, while it gives true.
  template <class Visit>
  bool all_parts(const BlockEntry& entry, const MemoryInstruction& access, Visit visit) {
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

  bool vouch_for(const BlockEntry& entry, MemoryInstruction& access) {
    const emu::Wave& wave = entry.now.wave;
    const PlainAccess& plain = *access.plan->plain;
    access.is_made = wave.exec() != 0 || plain.shape.scalar;
    if (!access.is_made) return true;
    if (!plain.locate(wave, checker_.common_.scans, access.located.addresses)) return false;
    if (access.input != nullptr && stays_in_input(access)) {
      access.is_made = false;
      return true;
    }
    return is_sound(wave, access) && all_parts(entry, access, [this](const PlannedAccess& planned) {
             return checker_.checks_.all([&](auto& one) { return one.vouches_for_access(planned); });
           });
  }

  bool stays_in_input(const MemoryInstruction& access) const {
    const Common& common = checker_.common_;
    const PlainAccess& plain = *access.plan->plain;
    const LaneAddresses& addresses = access.located.addresses;
    const LaneSpan span = plain.shape.scalar
                              ? LaneSpan()
                              : common.scans.span(*addresses.values, addresses.base(), addresses.lanes);
    return access.memory_version == common.memory.version() && plain.is_sound(addresses, span) &&
           ((addresses.first | span.bits) & access.plan->promised_bits) == 0 &&
           access.input->holds(addresses.first + span.lowest,
                               int64_t{span.highest} - span.lowest + addresses.width);
  }

  [[gnu::noinline]] void note_input(MemoryInstruction& access, const PlannedAccess& planned) {
    if (!checker_.checks_.all([&](auto& one) { return one.ignores_input(planned); })) return;
    access.input = planned.region;
    access.memory_version = checker_.common_.memory.version();
  }

  void pass(const BlockEntry& entry, MemoryInstruction& access) {
    all_parts(entry, access, [&](const PlannedAccess& planned) {
      checker_.checks_.each([&](auto& one) { one.pass_access(planned); });
      if (planned.region != nullptr && planned.kind() == emu::AccessKind::load &&
          checker_.common_.buffers.of(*planned.region).is_input)
        note_input(access, planned);
      return true;
    });
  }

  [[gnu::noinline, gnu::flatten]] bool pass_accesses(const BlockEntry& entry) {
    for (MemoryInstruction& access : accesses_) {
      if (!vouch_for(entry, access)) return false;
    }
    for (MemoryInstruction& access : accesses_) {
      if (access.is_made) pass(entry, access);
    }
    return true;
  }

  LaunchChecker& checker_;
  SitePlan& last_;
  bool has_batch_ = false;
  bool ends_at_barrier_ = false;
  std::vector<MemoryInstruction> accesses_;
  BlockPlan block_;
  std::vector<SitePlan*> fences_;
  LoadBatch batch_;
};

emu::BlockRole LaunchChecker::role_in_block(const SitePlan& plan) {
  using enum emu::BlockRole;
  if (!common_.options.uses_fast_path || !checks_.all([&](auto& one) { return one.vouches_for_site(plan); }))
    return none;
  if (plan.plain) return access;
  if (is_test(plan.mark)) return test;
  const SiteFacts& facts = plan.facts;
  const isa::Operation& operation = facts.operation;
  if (operation.op == isa::Op::s_nop || operation.op == isa::Op::s_waitcnt) return scalar;
  if (operation.op == isa::Op::s_barrier || operation.op == isa::Op::s_endpgm) return stop;
  if (operation.immediate == isa::Immediate::branch && operation.family == isa::Encoding::sopp) return branch;
  if (permutes_lanes(operation.op)) return access;
  if (operation.op == isa::Op::ds_swizzle_b32) return vector;
  if (operation.op == isa::Op::v_readfirstlane_b32)
    return facts.changes_exec() || facts.alu_reads_lds() ? none : vector;
  if (facts.is_memory() || !plan.flow.only_computes() || operation.writes.m0) return none;
  const bool sets_lanes = facts.changes_exec();
  if (operation.unit == isa::Unit::scalar_alu) return sets_lanes ? sets_exec : scalar;
  // DPP takes no value from an inactive lane.
  return (facts.lanewise || facts.instruction.encoding == isa::Encoding::dpp) && !sets_lanes ? vector : none;
}

// Accesses are checked at the start of a block, and fences at its end.
bool LaunchChecker::lets_join(std::span<const emu::Site* const> sites, const emu::Site& next) {
  const SitePlan& joining = *plans_[next.number];
  const auto members =
      sites | std::views::transform([this](const emu::Site* site) { return plans_[site->number].get(); });
  if (permutes_lanes(next.instruction.op)) {
    const Register address = register_of(next.instruction.address);
    return std::ranges::none_of(
        members, [address](const SitePlan* member) { return member->facts.writes.has(address); });
  }
  if (!joining.plain)
    return !joining.facts.changes_exec() ||
           std::ranges::none_of(members, [](const SitePlan* member) { return member->fence.has_value(); });
  return std::ranges::count_if(members, [](const SitePlan* member) { return member->plain.has_value(); }) <
             kMostAccessesInBlock &&
         std::ranges::all_of(
             members, [&](const SitePlan* member) { return is_independent(joining, *member); });
}

std::unique_ptr<emu::BlockGuard> LaunchChecker::guard_for(std::span<const emu::Site* const> sites) {
  return std::make_unique<Guard>(*this, sites);
}

}  // namespace gcn::check
