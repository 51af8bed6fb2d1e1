#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "emu/profile/recorder.hpp"
#include "emu/runtime/team_memory.hpp"

namespace gcn::profile {

/// A Recorder that can share its work among host threads: see emu::Team. Counts depend on the values that
/// waves load, so the members must keep apart in global memory.
class RecorderTeam final : public Recorder, private emu::Team {
 public:
  RecorderTeam(const emu::Launch& launch, KernelProfile& profile);
  ~RecorderTeam() override;

  emu::Team* form_team() override;
  /// Before `finish`.
  void add_members_counts();

 private:
  class Member;

  emu::Observer& add_member() override;
  void member_ends(emu::Observer& /*member*/) override {}
  bool succeeded() override;
  void undo() override;

  const emu::Launch& watched_;
  std::unique_ptr<emu::TeamLog> log_;
  /// For the program, which reads its lines and sources when they are first asked for.
  std::mutex program_mutex_;
  std::vector<std::unique_ptr<Member>> members_;
};

}  // namespace gcn::profile
