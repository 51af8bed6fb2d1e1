// The fast path: it lets a straight run of instructions go unwatched, as compiled code, if every check
// vouches for it. It has no rule of any check.
#include <ranges>

#include "emu/check/fast/block_accesses.hpp"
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
      : checker_(checker),
        last_(*checker.plans_[sites.back()->number]),
        accesses_(checker.common_, checker.checks_) {
    for (const emu::Site* site : sites) {
      SitePlan& plan = *checker.plans_[site->number];
      block_.sites.push_back(&plan);
      if (plan.plain) accesses_.add(plan);
      if (plan.fence) fences_.push_back(&plan);
    }
    ends_at_barrier_ = last_.facts.instruction.op == isa::Op::s_barrier;
    wants_end = ends_at_barrier_ || !fences_.empty();
    checker.checks_.each([&](auto& one) { one.plan_block(block_); });
  }

  [[gnu::flatten]] bool admits(const emu::Running& now) override {
    GroupState& group = checker_.state_of(now.group);
    const BlockEntry entry{now, block_, group.waves[now.wave.index], group};
    if (!checker_.checks_.all([&](auto& one) { return one.vouches_for_block(entry); })) return false;
    if (!accesses_.pass(entry)) return false;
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
  LaunchChecker& checker_;
  SitePlan& last_;
  bool ends_at_barrier_ = false;
  std::vector<SitePlan*> fences_;
  BlockPlan block_;
  BlockAccesses accesses_;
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
