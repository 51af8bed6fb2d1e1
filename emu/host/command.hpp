// One thing that a host program asks of the device: a launch, a transfer, or a point that others wait for.
#pragma once

#include <sys/types.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "emu/check/host/command_races.hpp"
#include "emu/check/host/pending_transfers.hpp"

namespace gcn::host {

enum class Progress : uint8_t { waiting, ready, running, ended };

enum class Failure : uint8_t {
  none,
  fault,
  /// A command that it needs has failed.
  dependency,
  /// By the host, or because the process ends.
  cancelled,
  /// Of the emulator itself, such as too little memory.
  internal,
};

/// What the scheduler tells a command for one time slice.
struct TimeSlice {
  /// The host waits for this command, and no other can run before it ends.
  bool is_alone = false;
  /// Where a launch records what it touches. Null unless it may race with another command.
  check::TouchedMemory* touched = nullptr;
  /// Counts the slices of all commands.
  uint64_t number = 0;
  /// No other command is under way, though the host may enqueue one.
  bool is_only_one = false;
};

struct Work {
  /// Runs with the device locked and the API not, and gives nothing while there is more to do. Empty for a
  /// command that only orders others.
  std::function<std::optional<Failure>(const TimeSlice&)> run_slice;
  /// It does not end by itself, but by Scheduler::open: a user event, or a function of the host's.
  bool is_gate = false;
  /// Memory that the host owns, and may have freed by the time that the process ends.
  bool uses_host_memory = false;

  // The rest is needed only under --check.
  /// Such as "clEnqueueReadBuffer" or "the launch of 'k'".
  std::string description;
  /// It finds out what it touches only as it runs.
  bool is_launch = false;
  std::unique_ptr<check::TouchedMemory> touched;
  check::HostRows host_rows;
};

/// All of it is guarded by the API's lock.
class Command {
 public:
  using Time = std::chrono::steady_clock::time_point;

  Progress progress() const { return progress_; }
  bool has_ended() const { return progress_ == Progress::ended; }
  Failure failure() const { return failure_; }
  /// When it reached that stage.
  Time time_of(Progress stage) const { return times_[static_cast<size_t>(stage)]; }

 private:
  friend class Scheduler;

  struct Follower {
    Command* command;
    bool shares_failure;
  };

  uint64_t number_ = 0;
  pid_t thread_ = 0;
  /// Null once it has ended, which lets go of all that it used.
  std::unique_ptr<Work> work_;
  Progress progress_ = Progress::waiting;
  Failure failure_ = Failure::none;
  /// It runs as soon as it is ready. Only under --check is that not so from the start.
  bool is_wanted_ = false;
  bool is_awaited_ = false;
  uint32_t unfinished_predecessors_ = 0;
  /// By number, and only until it is wanted.
  std::vector<uint64_t> predecessors_;
  std::vector<Follower> followers_;
  std::function<void()> listener_;
  std::array<Time, 4> times_{};
  check::CommandClock clock_;
};

using CommandPointer = std::shared_ptr<Command>;
using Commands = std::vector<CommandPointer>;

}  // namespace gcn::host
