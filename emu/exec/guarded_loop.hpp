#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>

#include "emu/exec/observer.hpp"
#include "emu/jit/jit.hpp"

namespace gcn::emu {

struct GuardedBlock;

/// Blocks that only compute and branch, and that lead back to the first. One guard stands for all their
/// rounds, so the loop has a compiler of its own, which is shown all of it at once.
class GuardedLoop final : jit::GuestCode {
 public:
  /// Of the blocks that waves have met so far, by address. Null if there is no such loop through `head`, or
  /// the observer gives it no guard.
  static std::unique_ptr<GuardedLoop> find(const GuardedBlock& head,
                                           const std::unordered_map<uint64_t, GuardedBlock>& blocks,
                                           const StepSettings& settings, Surroundings& surroundings);

  /// For a wave at the head.
  bool admits(const Running& now) { return guard_->admits(now); }
  /// If it does. The wave may stop at any instruction in the loop or behind it.
  void run(Wave& wave);

 private:
  const isa::Instruction* instruction_at(uint64_t pc) override;
  jit::EntryPoint& entry_point(uint64_t pc) override;

  std::unordered_map<uint64_t, const isa::Instruction*> instructions_;
  std::unordered_map<uint64_t, jit::EntryPoint> points_;
  jit::EntryPoint* head_ = nullptr;
  std::unique_ptr<BlockGuard> guard_;
  std::unique_ptr<jit::Jit> jit_;
};

}  // namespace gcn::emu
