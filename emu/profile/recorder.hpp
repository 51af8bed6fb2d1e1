#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "emu/exec/observer.hpp"
#include "emu/profile/global_traffic.hpp"
#include "emu/profile/kernel_profile.hpp"
#include "emu/runtime/launch.hpp"

namespace gcn::profile {

/// What is known of a launch before it runs.
LaunchProfile describe_launch(const emu::Launch& launch);

/// Watches one launch, and adds its counts to the profile of its kernel.
class Recorder : public emu::Observer {
 public:
  Recorder(const emu::Launch& launch, KernelProfile& profile);

  bool shows_registers() const override { return false; }
  emu::Interest subscribe(const emu::Site& site) override;
  void before(const emu::Running& now, const emu::Site& site) override;
  void on_access(const emu::Running& now, const emu::Site& site, const emu::Access& access) override;
  void group_begins(const emu::Workgroup& group) override;
  void group_ends(const emu::Workgroup& group) override;

  void turn_begins(uint64_t rank) override;

  /// Counts the workgroups that were cut short.
  void end_groups();
  /// Takes in what the members of a team have counted of this launch. Their groups must have been ended.
  void add(std::span<const Recorder* const> members);
  void finish(const emu::Statistics& statistics);

 private:
  struct SiteNote {
    InstructionProfile* profile = nullptr;
    bool obeys_exec = false;
    bool is_barrier = false;
    uint32_t matrix_passes = 0;
    uint32_t multiply_adds = 0;
  };

  /// The records of one execution count together, so they are gathered until the next instruction.
  struct PendingAccesses {
    InstructionProfile* instruction = nullptr;
    std::vector<LdsRequest> lds;
    uint32_t banks = 0;
    TouchedLines global;
    GroupTraffic* group = nullptr;
    bool reads_global = false;
    bool is_scalar = false;
    bool reaches_scratch = false;
  };

  void add_lds(const emu::Access& access);
  void settle();
  void settle_lds(InstructionProfile& instruction);
  void add_buffers(const GroupTraffic& traffic);
  bool is_users_memory(const emu::Region& region) const;

  const emu::Launch& launch_;
  KernelProfile& profile_;
  LaunchProfile this_launch_;
  std::vector<SiteNote> sites_;
  BufferMap buffer_map_;
  std::unordered_map<uint64_t, GroupTraffic> groups_;
  PendingAccesses pending_;
  /// For a member of a team: the rank of the present turn, and of that in which each instruction was worst.
  uint64_t turn_ = 0;
  std::unordered_map<const InstructionProfile*, uint64_t> worst_turns_;
};

}  // namespace gcn::profile
