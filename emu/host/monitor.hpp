#pragma once

#include "emu/runtime/tool.hpp"

namespace gcn::emu {

/// The shell's status for a program that SIGINT ended.
inline constexpr int kInterruptedStatus = 130;

/// Runs a launch for a person: a long one shows its progress on a terminal, and Ctrl-C abandons it,
/// saying where the waves were.
class Monitor : public Tool {
 public:
  /// Progress would garble what another tool prints while the launch runs.
  explicit Monitor(bool show_progress) : show_progress_(show_progress) {}

  bool drive(Launch& launch, Execution& execution) override;
  bool was_interrupted() const { return interrupted_; }

 private:
  bool show_progress_;
  bool interrupted_ = false;
};

/// The same inside another's program. Ctrl-C is passed on to that, and the launch carries on if it lives.
/// The second Ctrl-C in one launch ends it.
class HostMonitor : public Monitor {
 public:
  HostMonitor() : Monitor(true) {}

  bool drive(Launch& launch, Execution& execution) override;
};

}  // namespace gcn::emu
