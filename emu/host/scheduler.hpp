// The graph of commands that have not ended, and the device thread that runs them.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "emu/host/callback_thread.hpp"
#include "emu/host/command.hpp"

namespace gcn::host {

/// Of the commands that are ready, the one that was enqueued first runs first. One that outlasts its time
/// slice goes to the back, so that two launches can make progress together.
///
/// Every call needs the API's lock. Those that wait give it up meanwhile.
class Scheduler {
 public:
  enum class Pace : uint8_t {
    /// On the device thread, as soon as a command is ready.
    soon,
    /// For --check: only when the host asks for the outcome, so that a missing wait shows.
    late,
    /// For the debugger, which shares the terminal with the host: inside the call that makes it ready.
    at_once,
  };

  struct Surroundings {
    Pace pace;
    /// Held for each time slice.
    std::recursive_mutex& device_mutex;
    CallbackThread& callbacks;
    /// Null until the chip is chosen.
    std::function<const isa::Target*()> target;
    std::function<const emu::AddressSpace&()> memory;
    /// Empty without --check.
    std::function<void(std::vector<emu::Finding>)> report_findings;
    std::function<void(const std::exception&)> report_error;
  };

  explicit Scheduler(Surroundings surroundings) : surroundings_(std::move(surroundings)) {}

  bool is_checking() const { return static_cast<bool>(surroundings_.report_findings); }

  /// Lets the device thread get ready while the host builds its programs and fills its buffers.
  void expect_commands();
  /// Work that takes one slice and cannot fail. Under --check it has `touched`, for the caller to fill.
  Work transfer(std::string_view description, std::function<void()> action) const;
  /// The command follows all of both lists, and fails if one in `needed` does. Call `proceed` afterwards.
  CommandPointer add(Work work, std::span<const CommandPointer> after,
                     std::span<const CommandPointer> needed);
  /// Lets the device work on what has been added. It holds back a host that is far ahead of the device.
  void proceed();
  /// Ends a gate, which must be ready.
  void open(Command& gate, Failure failure = Failure::none);

  /// The listener is called under the API's lock whenever the command's progress changes.
  void listen(Command& command, std::function<void()> listener);
  /// Its progress, for the host to act on.
  Progress poll(Command& command);
  void wait(std::span<const CommandPointer> commands);
  void wait_for_all();
  /// The same, but it gives up on those that a gate holds back.
  void wait_unless_held_back(std::span<const CommandPointer> commands);
  /// All that have not ended, in the order of their enqueueing.
  Commands unfinished() const;

  /// Streams count themselves here: with just one, no commands can race.
  void count_independent_streams(int change) { independent_streams_ += change; }

  /// Runs what the ending thread has enqueued, and for a moment what others have. Gives the number of
  /// launches that have not ended.
  size_t finish_at_exit(bool is_orderly);
  void restart_after_fork();

 private:
  bool is_idle() const { return runnable_.empty() && running_ == nullptr; }
  void advance(Command& command, Progress progress);
  void make_ready(Command& command);
  void want(Command& command);
  void want_all();
  void await(std::span<const CommandPointer> commands, bool waits_for_gates);
  void wake_device();
  void run_device_thread(const isa::Target* target);
  void run_next_slice();
  TimeSlice plan_slice(Command& command);
  void end(Command& command, Failure failure);

  Surroundings surroundings_;
  /// By number. It owns them, so that no long chain is destroyed by recursion.
  std::map<uint64_t, CommandPointer> unfinished_;
  /// Those that are wanted and ready, by their turn.
  std::map<uint64_t, Command*> runnable_;
  Command* running_ = nullptr;
  /// The numbers of those that are not wanted yet.
  std::set<uint64_t> deferred_;
  uint64_t next_number_ = 0;
  /// That are ready or running, gates included.
  size_t under_way_ = 0;
  uint64_t slices_ = 0;
  size_t gates_ = 0;
  int independent_streams_ = 0;

  bool has_device_thread_ = false;
  bool is_exiting_ = false;
  std::condition_variable_any work_arrived_;
  std::condition_variable_any slice_ended_;

  check::CommandRaces races_;
  check::PendingTransfers pending_transfers_;
  /// What the host has seen end. Its threads count as one, since their own locks are out of sight.
  check::CommandClock host_clock_;
  /// Of all commands that have ended.
  check::CommandClock ended_clock_;
};

}  // namespace gcn::host
