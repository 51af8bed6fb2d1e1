#pragma once

#include "emu/runtime/tool.hpp"

namespace gcn::cli {

/// The shell's status for a program that SIGINT ended.
inline constexpr int kInterruptedStatus = 130;

/// Runs a launch for a person: a long one shows its progress on a terminal, and Ctrl-C abandons it,
/// saying where the waves were.
class Monitor : public emu::Tool {
 public:
  /// Progress would garble what another tool prints while the launch runs.
  explicit Monitor(bool show_progress) : show_progress_(show_progress) {}

  bool drive(emu::Launch& launch, emu::Execution& execution) override;
  bool was_interrupted() const { return interrupted_; }

 private:
  bool show_progress_;
  bool interrupted_ = false;
};

}  // namespace gcn::cli
