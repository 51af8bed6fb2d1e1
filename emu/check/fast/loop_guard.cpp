// Lets a loop that only computes and branches go unwatched for all its rounds, if every check vouches for it.
#include <algorithm>

#include "emu/check/launch_checker.hpp"

namespace gcn::check {

class LaunchChecker::LoopGuard final : public emu::BlockGuard {
 public:
  LoopGuard(LaunchChecker& checker, std::span<const emu::Site* const> sites) : checker_(checker) {
    for (const emu::Site* site : sites) {
      const SitePlan& plan = *checker.plans_[site->number];
      loop_.touches |= plan.facts.touches;
      loop_.changes_exec |= plan.facts.changes_exec();
      loop_.needs_a_lane |= site->instruction.op == isa::Op::v_readfirstlane_b32;
      loop_.waits |= plan.waits.waits;
      loop_.raises_counters |= plan.waits.queue != Queue::none;
    }
    loop_.touches.for_each([this](Register id) { loop_.registers.add(id); });
  }

  bool admits(const emu::Running& now) override {
    const LoopEntry entry{now, loop_, checker_.state_of(now.group).waves[now.wave.index]};
    if (!checker_.checks_.all([&](auto& one) { return one.vouches_for_loop(entry); })) return false;
    checker_.checks_.each([&](auto& one) { one.pass_loop(entry); });
    return true;
  }

 private:
  LaunchChecker& checker_;
  LoopPlan loop_;
};

std::unique_ptr<emu::BlockGuard> LaunchChecker::guard_for_loop(std::span<const emu::Site* const> sites) {
  const bool may_end =
      std::ranges::any_of(sites, [this](const emu::Site* site) { return leads_to_end(*site); });
  return may_end ? nullptr : std::make_unique<LoopGuard>(*this, sites);
}

}  // namespace gcn::check
