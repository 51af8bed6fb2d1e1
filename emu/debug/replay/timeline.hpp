#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "emu/debug/replay/checker_gate.hpp"
#include "emu/debug/replay/checkpoints.hpp"
#include "emu/runtime/launch.hpp"

namespace gcn::debug {

/// Decides where a run stops.
class StopPolicy {
 public:
  virtual ~StopPolicy() = default;

  /// True stops with the instruction still to run.
  virtual bool stops_before(const emu::Running& now, const emu::Site& site) = 0;
  virtual void on_access(const emu::Running& /*now*/, const emu::Site& /*site*/,
                         const emu::Access& /*access*/) {}
  virtual bool stops_after(const emu::Running& /*now*/, const emu::Site& /*site*/) { return false; }
};

/// Asked every few milliseconds, while the execution is paused. True ends the run.
using Interruption = std::function<bool()>;

enum class RunEnd : uint8_t { arrived, stopped, interrupted, found_error, faulted, finished };

/// A launch that can run both ways. Time is the number of wave instructions executed.
///
/// The schedule is repeatable, so the past is rebuilt by running on from a checkpoint. Whatever the user
/// does to the launch is logged, and done again when a replay reaches that time.
class Timeline : public emu::Observer {
 public:
  Timeline(emu::Launch& launch, emu::Tool* checker, const HistoryLimits& limits);
  /// Call it first, with the execution that this observes.
  void start(emu::Execution& execution);

  uint64_t now() const { return time_; }
  emu::Execution& execution() const { return *execution_; }
  const Checkpoints& checkpoints() const { return *checkpoints_; }
  const CallStacks& calls() const { return calls_; }
  const CheckerGate& checker() const { return gate_; }

  /// After `found_error` and `faulted`, the instruction to blame is still to run.
  RunEnd run(StopPolicy& policy, uint64_t until, const Interruption& interruption);
  void go_to(uint64_t time);
  /// Goes to the latest checkpoint before `time`, which must be later than the earliest one.
  void go_to_checkpoint_before(uint64_t time) { rewind_to(time - 1); }
  /// The fault of the latest run that ended with `faulted`.
  const emu::Fault& fault() const { return fault_; }

  /// Changes the launch now, and again in every replay. The future that was known is given up.
  void intervene(std::function<void()> change);
  /// An intervention calls this before it writes to global memory.
  void preserve(uint64_t address, uint64_t count) { checkpoints_->latest().undo.preserve(address, count); }

  /// Runs to the end of the launch, with nothing to stop it.
  void run_out() { replay(UINT64_MAX); }
  /// Whether a run has met the end or a fault, and no intervention has changed the way there.
  bool knows_its_end() const { return knows_its_end_; }

  void on_finding(const emu::Finding& finding);
  /// Messages for the user that did not stop the run, such as the checker's notes.
  std::vector<std::string> take_notices();

  emu::Interest subscribe(const emu::Site& site) override;
  void before(const emu::Running& now, const emu::Site& site) override;
  void on_access(const emu::Running& now, const emu::Site& site, const emu::Access& access) override;
  void after(const emu::Running& now, const emu::Site& site) override;
  void barrier_releases(const emu::Workgroup& group) override { gate_.barrier_releases(group); }
  void wave_ends(const emu::Running& now) override;
  void group_ends(const emu::Workgroup& group) override { gate_.group_ends(group); }

 private:
  struct Intervention {
    uint64_t time = 0;
    std::function<void()> change;
  };

  RunEnd advance(uint64_t until, const Interruption& interruption);
  emu::Outcome run_one_interval(uint64_t until);
  void replay(uint64_t until);
  void rewind_to(uint64_t time);
  void add_checkpoint();
  /// Memory is given back only at a checkpoint, so scattered stores bring the next one forward.
  bool has_stored_much() { return checkpoints_->latest().undo.bytes() > limits_.bytes / 8; }
  void repeat_due_interventions();
  void check_again();
  void stop_run();

  emu::Launch& launch_;
  HistoryLimits limits_;
  CheckerGate gate_;
  emu::Execution* execution_ = nullptr;
  std::optional<Checkpoints> checkpoints_;
  CallStacks calls_;
  /// By site number.
  std::vector<uint8_t> changes_call_stack_;
  uint64_t time_ = 0;

  std::vector<Intervention> interventions_;
  size_t interventions_done_ = 0;

  StopPolicy* policy_ = nullptr;
  bool is_stopping_ = false;
  std::optional<uint64_t> error_time_;
  emu::Fault fault_;
  bool knows_its_end_ = false;
  std::vector<std::string> notices_;
};

}  // namespace gcn::debug
