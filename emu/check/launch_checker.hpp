// Shows every instruction and access of one launch to the checks.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "emu/check/check_list.hpp"
#include "emu/exec/observer.hpp"

namespace gcn::check {

class LaunchChecker final : public emu::Observer {
 public:
  /// It has a `team`, or is a member of one that shares `team_log`.
  LaunchChecker(const emu::Launch& launch, const CheckOptions& options, LaunchFacts& facts, emu::Team* team,
                emu::StoreLog* team_log)
      : common_(launch, options, facts, team_log), checks_(common_), team_(team) {}

  Common& common() { return common_; }
  template <class One>
  One& check() {
    return checks_.get<One>();
  }

  /// Frees them, once it is to watch no more.
  void forget_plans();

  emu::Team* form_team() override { return team_; }
  void turn_begins(uint64_t rank) override { common_.reporter.turn_begins(rank); }
  bool shows_registers() const override { return false; }
  emu::Interest subscribe(const emu::Site& site) override;
  void before(const emu::Running& now, const emu::Site& site) override;
  void on_access(const emu::Running& now, const emu::Site& site, const emu::Access& access) override;
  void after(const emu::Running& now, const emu::Site& site) override;
  void group_begins(const emu::Workgroup& group) override;
  void barrier_releases(const emu::Workgroup& group) override;
  void wave_ends(const emu::Running& now) override;
  void group_ends(const emu::Workgroup& group) override;

  // These are in fast/block_guard.cpp.
  bool lets_join(std::span<const emu::Site* const> sites, const emu::Site& next) override;
  std::vector<isa::Operand> operands_of_test(const emu::Site& site) const override;
  std::unique_ptr<emu::BlockGuard> guard_for(std::span<const emu::Site* const> sites) override;
  bool is_at_rest(const emu::Running& now) override;
  std::optional<uint32_t> way_of_guarding() const override;

  // And this is in fast/loop_guard.cpp.
  std::unique_ptr<emu::BlockGuard> guard_for_loop(std::span<const emu::Site* const> sites) override;

 private:
  class Guard;
  class LoopGuard;

  static constexpr uint64_t kNoGroup = UINT64_MAX;

  emu::BlockRole role_in_block(const SitePlan& plan);
  /// Whether a snippet may end behind it. Findings then name it as the wave's last instruction.
  bool leads_to_end(const emu::Site& site) const;

  GroupState& state_of(const emu::Workgroup& group) {
    if (group.residency.number != current_number_) [[unlikely]] {
      switch_to(group);
    }
    return *current_group_;
  }
  void switch_to(const emu::Workgroup& group);
  Context context_at(const emu::Running& now, SitePlan& plan) {
    GroupState& group = state_of(now.group);
    return context_of(now, plan, group.waves[now.wave.index], group);
  }
  std::unique_ptr<SitePlan> make_plan(const emu::Site& site, const isa::Instruction& instruction);
  SitePlan& plan_with_indexing(const emu::Running& now, const SitePlan& plan);
  void follow_call(const Context& at);
  void check_instruction(const Context& at);
  void check_doubtful_instruction(const emu::Running& now, SitePlan& named);

  Common common_;
  AllChecks checks_;
  emu::Team* team_;

  /// By site.
  std::vector<std::unique_ptr<SitePlan>> plans_;
  /// By site and by the registers that M0 has led it to.
  std::map<std::array<uint32_t, 5>, std::unique_ptr<SitePlan>> indexed_plans_;
  /// By address.
  std::unordered_map<uint64_t, const SiteFacts*> calls_;

  /// Null while `current_number_` is kNoGroup.
  std::unique_ptr<GroupState> current_group_;
  uint64_t current_number_ = kNoGroup;
  /// The others that have begun, by number.
  std::unordered_map<uint64_t, std::unique_ptr<GroupState>> waiting_groups_;
  std::unique_ptr<GroupState> spare_group_;
};

}  // namespace gcn::check
