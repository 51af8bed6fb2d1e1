#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "emu/check/launch_checker.hpp"
#include "emu/runtime/team_memory.hpp"

namespace gcn::check {

/// The checkers of one launch: one that can watch all of it, and a Team that tries to do so on several
/// threads.
///
/// The trial succeeds if no member has found an error, and none has touched what another has written. Each
/// workgroup has then done just what it would on one thread, and drawn the same notes.
class CheckerTeam final : private emu::Team {
 public:
  CheckerTeam(const emu::Launch& launch, const CheckOptions& options);
  ~CheckerTeam() override;

  emu::Observer& observer() { return single_; }
  /// Call it once, at the end.
  std::vector<emu::Finding> findings();

 private:
  emu::Observer& add_member() override;
  void member_ends(emu::Observer& member) override;
  bool succeeded() override;
  void undo() override;

  const emu::Launch& launch_;
  const CheckOptions& options_;
  LaunchFacts facts_;
  LaunchChecker single_;
  std::optional<emu::TeamLog> log_;
  std::vector<std::unique_ptr<LaunchChecker>> members_;
};

}  // namespace gcn::check
