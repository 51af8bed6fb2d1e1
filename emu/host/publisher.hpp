// Where a process's results go as soon as there are any: to the user's terminal, and out of the process.
#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "emu/check/options.hpp"
#include "emu/host/collector.hpp"
#include "emu/host/shared_outputs.hpp"

namespace gcn::host {

struct RefusedCall {
  std::string_view call;
  /// As the API spells it.
  std::string_view status;
  std::string_view reason;
  /// Also without --check.
  bool is_always_shown = false;
  bool is_use_after_free = false;
};

/// Any thread may call it, with or without other locks. Trouble with an output never reaches the caller: it
/// must not change what the host's calls give.
class Publisher {
 public:
  /// Throws InputError for a bad suppression file, and if the `gcnemu exec` of this process is gone.
  explicit Publisher(const Settings& settings);

  bool is_under_exec() const { return !collector_address_.empty(); }
  const std::optional<check::CheckOptions>& checks() const { return checks_; }

  /// It also prints what the launch printed. `more` may have its kernel and profile.
  void add_launch(const emu::LaunchResult& result, Results more = {});
  /// Of the host program. They count only under --check, and unless the user has left them out.
  void add_findings(std::vector<emu::Finding> findings);
  void add_refused_call(const RefusedCall& refused);
  void add_inputs(const std::vector<std::string>& paths);
  /// Prints the reason, unless it is empty.
  void add_lost_output(std::string_view reason);
  /// What `output` throws counts as lost output.
  void attempt(const std::function<void()>& output);

  /// When the process ends.
  void finish();
  void restart_after_fork();

 private:
  void publish(const Results& more);
  void hand_on(const Results& more);
  void write_unwritten();

  const Settings& settings_;
  std::optional<check::CheckOptions> checks_;
  std::string collector_address_;
  std::recursive_mutex mutex_;
  /// Of this process. Under `gcnemu exec` it keeps only the findings, so as to print each once.
  Results own_;
  std::optional<CollectorLink> link_;
  /// Without --check.
  std::set<std::string> refusals_shown_;

  std::optional<SharedOutputs> shared_outputs_;
  Results unwritten_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::duration time_spent_writing_{};
};

}  // namespace gcn::host
