// Shows every instruction and access of one launch to the checks that it concerns.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "emu/check/blame.hpp"
#include "emu/check/bounds/alignment.hpp"
#include "emu/check/bounds/memory_range.hpp"
#include "emu/check/bounds/register_range.hpp"
#include "emu/check/fast/plain_access.hpp"
#include "emu/check/races/races.hpp"
#include "emu/check/source/source_facts.hpp"
#include "emu/check/sync/barriers.hpp"
#include "emu/check/sync/hazards.hpp"
#include "emu/check/sync/waits.hpp"
#include "emu/check/undefined/memory_flow.hpp"
#include "emu/check/undefined/value_flow.hpp"
#include "emu/exec/observer.hpp"

namespace gcn::check {

class LaunchChecker final : public emu::Observer {
 public:
  LaunchChecker(const emu::Launch& launch, const CheckOptions& options);

  std::vector<emu::Finding> findings() const { return reporter_.findings(); }

  emu::Interest subscribe(const emu::Site& site) override;
  void before(const emu::Running& now, const emu::Site& site) override;
  bool lets_join(std::span<const emu::Site* const> sites, const emu::Site& access) override;
  std::unique_ptr<emu::Waiver> waiver_for(std::span<const emu::Site* const> sites) override;
  void on_access(const emu::Running& now, const emu::Site& site, const emu::Access& access) override;
  void after(const emu::Running& now, const emu::Site& site) override;
  void group_begins(const emu::Workgroup& group) override;
  void barrier_releases(const emu::Workgroup& group) override;
  void wave_ends(const emu::Running& now) override;
  void group_ends(const emu::Workgroup& group) override;

 private:
  class StretchWaiver;

  /// What an instruction needs beyond the checks that all get.
  enum class Duty : uint8_t { none, wait, barrier, call, wave_sync };

  struct SitePlan {
    SitePlan(const emu::Site& site, const isa::Instruction& instruction, const emu::StepSettings& settings,
             const isa::LineRow* line);

    SiteFacts facts;
    HazardPlan hazards;
    WaitPlan waits;
    FlowPlan flow;
    /// That of the site, near what an access needs.
    SiteId number;
    Duty duty;
    /// Its registers depend on M0, or may be out of range.
    bool irregular = false;
    bool atomic_in_source = false;
    Stored stored = Stored::unknown;
    const emu::AlignmentPromise* promise = nullptr;
    KnownShapes shapes;
    std::optional<PlainAccess> plain;
  };

  struct WaveState {
    HazardWindow hazards;
    Blame calls;
    /// Its latest instruction, and whether that was left unchecked.
    const SitePlan* latest = nullptr;
    bool skipped = false;
    Scoreboard scoreboard;
    PromiseCheck promises;
    ShadowMemory scratch;
    ShadowRegisters registers;
  };

  struct GroupState {
    std::vector<WaveState> waves;
    ShadowMemory lds;
    GroupRaces races;
    BarrierCheck barriers;
  };

  GroupState& state_of(const emu::Workgroup& group) {
    if (group.residency.number != current_number_) [[unlikely]] {
      current_number_ = group.residency.number;
      current_group_ = groups_.at(current_number_).get();
    }
    return *current_group_;
  }
  std::unique_ptr<SitePlan> make_plan(const emu::Site& site, const isa::Instruction& instruction);
  const SitePlan& plan_with_indexing(const emu::Running& now, const SitePlan& plan);
  void before_irregular(const emu::Running& now, const SitePlan& named, WaveState& wave);
  void check_instruction(const emu::Running& now, const SitePlan& plan, WaveState& wave);
  void do_duty(const Moment& moment, Duty duty, WaveState& wave);
  void check_request(const Moment& moment, const emu::Access& access, WaveState& wave, bool suspect);

  /// Where a plain access goes.
  struct Located {
    LaneAddresses addresses;
    /// Its own, or that of an earlier one.
    const Arrangement* arrangement = nullptr;
    Arrangement own_arrangement;
  };

  /// False, with nothing changed, where the access must run observed. `like` is an earlier one of the same
  /// stretch whose lanes lie the same way, or null.
  bool locate_plain_access(const Moment& moment, SitePlan& plan, GroupState& group, WaveState& wave,
                           const Located* like, Located& located);
  void take_plain_access(const Moment& moment, const SitePlan& plan, GroupState& group, WaveState& wave,
                         const Located& located);
  /// The whole check of one in private memory, with the same result.
  bool take_private_access(const Moment& moment, const PlainAccess& plain, const LaneAddresses& addresses,
                           ShadowMemory& scratch);
  /// Whether all lanes are in range, and read nothing undefined.
  bool is_ordinary(const Moment& moment, const PlainAccess& plain, const LaneAddresses& addresses,
                   const Arrangement& arrangement, GroupState& group);

  const emu::Launch& launch_;
  emu::StepSettings settings_;
  const LaneScans& scans_;
  uint32_t lds_bytes_;
  Reporter reporter_;
  SourceFacts source_;
  Buffers buffers_;
  Footprints footprints_;
  RegisterRangeCheck register_range_;
  MemoryRangeCheck memory_range_;
  ValueFlow value_flow_;
  MemoryFlow memory_flow_;
  RaceCheck races_;
  bool checks_races_;
  bool has_loads_into_lds_ = false;
  /// Stands in for the record of an access that runs unobserved.
  emu::Access record_;
  /// Of the stretch that is being checked.
  static constexpr size_t kMostAccesses = 16;
  std::array<Located, kMostAccesses> located_;

  /// By site.
  std::vector<std::unique_ptr<SitePlan>> plans_;
  /// By address.
  std::unordered_map<uint64_t, const SiteFacts*> calls_;
  /// By site and by the registers that M0 has led it to.
  std::map<std::array<uint32_t, 5>, std::unique_ptr<SitePlan>> indexed_plans_;

  std::unordered_map<uint64_t, std::unique_ptr<GroupState>> groups_;
  std::unique_ptr<GroupState> spare_group_;
  uint64_t current_number_ = UINT64_MAX;
  GroupState* current_group_ = nullptr;
};

}  // namespace gcn::check
