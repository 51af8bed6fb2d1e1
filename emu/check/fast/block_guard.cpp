// The fast path: it lets a straight run of instructions go unwatched, as compiled code, if every check
// vouches for it. It has no rule of any check.
#include <ranges>

#include "emu/check/fast/block_accesses.hpp"
#include "emu/check/launch_checker.hpp"

namespace gcn::check {
namespace {

constexpr ptrdiff_t kMostAccessesInBlock = 32;

bool writes_memory(const SitePlan& plan) { return plan.plain && plan.plain->shape.writes(); }

bool synchronises(const SitePlan& plan) {
  return plan.fence || plan.facts.instruction.op == isa::Op::s_barrier;
}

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
  /// A guard shares its block with its variants.
  Guard(LaunchChecker& checker, std::shared_ptr<BlockPlan> block,
        std::span<const emu::StridedRegister> strided, bool is_at_rest)
      : checker_(checker),
        last_(*block->sites.back()),
        is_at_rest_(is_at_rest),
        has_operands_(!block->tests.empty() || !block->permutes.empty()),
        block_(std::move(block)),
        accesses_(checker.common_, checker.checks_) {
    for (SitePlan* plan : block_->sites) {
      if (plan->plain) accesses_.add(*plan, strided);
      if (synchronises(*plan)) synchronising_.push_back(plan);
    }
    const isa::Op last = last_.facts.instruction.op;
    const bool is_uneventful = !has_operands_ && synchronising_.empty() && !emu::may_call_or_return(last) &&
                               last != isa::Op::s_endpgm && !checker.leads_to_end(last_.facts.site);
    ignores_waves_at_rest = is_uneventful && accesses_.empty();
    has_only_accesses_ = is_uneventful && is_at_rest;
  }

  std::unique_ptr<BlockGuard> variant_for(std::span<const emu::StridedRegister> strided,
                                          bool is_at_rest) override {
    if (!is_at_rest && (accesses_.empty() || strided.empty())) return nullptr;
    return std::make_unique<Guard>(checker_, block_, strided, is_at_rest);
  }

  bool needs_lanes_of(const emu::StridedRegister& vgpr) const override {
    return block_->inspected.has(check::vgpr(vgpr.index)) ||
           std::ranges::any_of(block_->sites, [&vgpr](const SitePlan* plan) {
             return plan->plain && plan->plain->needs_lanes_of(vgpr);
           });
  }

  [[gnu::flatten]] bool admits(const emu::Running& now) override {
    return (has_only_accesses_ && accesses_.are_ignored(now.wave)) || ask_checks(now);
  }

  void has_jumped(const emu::Running& now) override { checker_.follow_call(checker_.context_at(now, last_)); }

 private:
  [[gnu::flatten, gnu::noinline]] bool ask_checks(const emu::Running& now) {
    GroupState& group = checker_.state_of(now.group);
    const BlockEntry entry{now, *block_, group.waves[now.wave.index], group};
    if (!is_at_rest_ && !vouches_for_state(entry)) return false;
    if (has_operands_ && !checker_.checks_.all([&](auto& one) { return one.vouches_for_operands(entry); }))
      return false;
    if (!accesses_.pass(entry)) return false;
    if (!is_at_rest_) pass_state(entry);
    entry.state.latest = &last_;
    if (!synchronising_.empty()) synchronise(entry);
    return true;
  }

  [[gnu::flatten, gnu::noinline]] bool vouches_for_state(const BlockEntry& entry) {
    return checker_.checks_.all([&](auto& one) { return one.vouches_for_block(entry); });
  }

  [[gnu::flatten, gnu::noinline]] void pass_state(const BlockEntry& entry) {
    checker_.checks_.each([&](auto& one) { one.pass_block(entry); });
  }

  [[gnu::flatten, gnu::noinline]] void synchronise(const BlockEntry& entry) {
    for (SitePlan* plan : synchronising_) {
      const Context at = context_of(entry.now, *plan, entry.state, entry.group);
      if (plan->fence) {
        checker_.checks_.each([&](auto& one) { one.pass_fence(at); });
      } else {
        checker_.checks_.each([&](auto& one) { one.reaches_barrier(at); });
      }
    }
  }

  LaunchChecker& checker_;
  SitePlan& last_;
  bool is_at_rest_;
  bool has_operands_;
  /// Nothing else concerns the checks.
  bool has_only_accesses_;
  std::vector<SitePlan*> synchronising_;
  std::shared_ptr<BlockPlan> block_;
  BlockAccesses accesses_;
};

bool LaunchChecker::is_at_rest(const emu::Running& now) {
  WaveState& state = state_of(now.group).waves[now.wave.index];
  return checks_.all([&](auto& one) { return one.is_at_rest(state); });
}

// All else that decides a site's role, or whether its guard ignores waves at rest, lies in the kernel.
std::optional<uint32_t> LaunchChecker::way_of_guarding() const {
  if (!common_.options.uses_fast_path ||
      checks_.get<RegisterRangeCheck>().may_find_clash(common_.facts.foresight))
    return std::nullopt;
  return checks_.get<RaceCheck>().is_on() ? 1 : 0;
}

bool LaunchChecker::leads_to_end(const emu::Site& site) const {
  const uint64_t end = common_.launch.dispatch().end_of_code;
  return site.pc + site.instruction.size == end ||
         (isa::operation(site.instruction.op).immediate == isa::Immediate::branch &&
          isa::branch_target(site.instruction, site.pc) == end);
}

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
  if (emu::may_call_or_return(operation.op)) return facts.changes_exec() ? none : jump;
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

// Accesses, fences and barriers are all checked at the start of a block.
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
    return !synchronises(joining) ||
           std::ranges::none_of(members, [](const SitePlan* member) { return member->facts.changes_exec(); });
  return std::ranges::count_if(members, [](const SitePlan* member) { return member->plain.has_value(); }) <
             kMostAccessesInBlock &&
         std::ranges::all_of(
             members, [&](const SitePlan* member) { return is_independent(joining, *member); });
}

std::unique_ptr<emu::BlockGuard> LaunchChecker::guard_for(std::span<const emu::Site* const> sites) {
  auto block = std::make_shared<BlockPlan>();
  for (const emu::Site* site : sites) block->sites.push_back(plans_[site->number].get());
  checks_.each([&](auto& one) { one.plan_block(*block); });
  return std::make_unique<Guard>(*this, std::move(block), std::span<const emu::StridedRegister>(), false);
}

std::vector<isa::Operand> LaunchChecker::operands_of_test(const emu::Site& site) const {
  return registers_of_test(*plans_[site.number]->mark);
}

}  // namespace gcn::check
