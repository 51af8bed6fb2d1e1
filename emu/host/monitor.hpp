// Runs a launch for a person: a long one shows its progress on a terminal, and Ctrl-C says where its waves
// are.
#pragma once

#include <memory>

#include "emu/runtime/tool.hpp"

namespace gcn::host {

/// The shell's status for a program that SIGINT ended.
inline constexpr int kInterruptedStatus = 130;

class MonitoredExecution {
 public:
  /// Progress would garble what another tool prints while the launch runs.
  MonitoredExecution(const emu::Launch& launch, emu::Execution& execution, bool show_progress);
  ~MonitoredExecution();

  /// As Execution::run, but it also pauses for Ctrl-C.
  emu::Outcome run(uint64_t time_slice = UINT64_MAX);
  bool was_interrupted() const { return was_interrupted_; }

  /// The same inside another's program. Ctrl-C is passed on to that, and the launch carries on if it lives.
  /// The second Ctrl-C in one launch ends the process.
  emu::Outcome run_in_host(uint64_t time_slice);

 private:
  class ProgressLine;

  const emu::Launch& launch_;
  emu::Execution& execution_;
  std::unique_ptr<ProgressLine> progress_;
  bool was_interrupted_ = false;
  bool has_warned_ = false;
};

/// With this tool, Ctrl-C abandons a launch.
class Monitor final : public emu::Tool {
 public:
  explicit Monitor(bool show_progress) : show_progress_(show_progress) {}

  bool drive(emu::Launch& launch, emu::Execution& execution) override;
  bool was_interrupted() const { return was_interrupted_; }

 private:
  bool show_progress_;
  bool was_interrupted_ = false;
};

}  // namespace gcn::host
