#include "emu/host/monitor.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <utility>

#include "emu/runtime/launch.hpp"

namespace gcn::host {
namespace {

/// While it lives, SIGINT pauses an execution. The handler may run on any thread.
class PauseOnInterrupt {
 public:
  explicit PauseOnInterrupt(emu::Execution& execution) {
    was_pressed = false;
    running_ = &execution;
    struct sigaction action{};
    action.sa_handler = handle;
    action.sa_flags = SA_RESTART;
    sigaction(SIGINT, &action, &previous_);
    if (previous_.sa_handler == SIG_IGN) sigaction(SIGINT, &previous_, nullptr);
  }
  ~PauseOnInterrupt() {
    struct sigaction current{};
    sigaction(SIGINT, &previous_, &current);
    // A host program may have set its own meanwhile.
    if (current.sa_handler != handle) sigaction(SIGINT, &current, nullptr);
    running_ = nullptr;
    while (handlers_running_ != 0) std::this_thread::yield();
  }

  static inline std::atomic<bool> was_pressed;

 private:
  static void handle(int /*signal*/) {
    ++handlers_running_;
    was_pressed = true;
    if (emu::Execution* execution = running_) execution->pause();
    --handlers_running_;
  }

  static inline std::atomic<emu::Execution*> running_;
  static inline std::atomic<int> handlers_running_;
  struct sigaction previous_{};
};

void say_where_waves_are(const emu::Launch& launch, const emu::Execution& execution) {
  std::vector<emu::SourcePlace> places;
  for (const emu::Place& place : execution.wave_places()) places.push_back(launch.locate(place));
  fmt::print(stderr, "interrupted after {} wave instructions, with {} of {} workgroups finished\n{}",
             execution.statistics().wave_instructions, execution.groups_finished(),
             launch.dispatch().total_groups(), render_waves(places, wants_colour(stderr)));
}

/// It returns once one of the host's threads has taken the signal, which our own handler must not see again.
void pass_interrupt_to_host() {
  constexpr int kMostMilliseconds = 1000;
  kill(getpid(), SIGINT);
  sigset_t pending;
  for (int waited = 0; waited < kMostMilliseconds; ++waited) {
    if (sigpending(&pending) != 0 || sigismember(&pending, SIGINT) == 0) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace

/// A line on stderr that appears after a second, and goes away with this object.
class MonitoredExecution::ProgressLine {
 public:
  explicit ProgressLine(const emu::Execution& execution)
      : thread_([this, &execution](const std::stop_token& stop) { show(execution, stop); }) {}

 private:
  void show(const emu::Execution& execution, const std::stop_token& stop) {
    using namespace std::chrono_literals;
    const auto start = std::chrono::steady_clock::now();
    const uint64_t total = execution.dispatch().total_groups();
    std::unique_lock lock(mutex_);
    bool shown = false;
    while (!wake_.wait_for(lock, stop, shown ? 250ms : 1000ms, [&] { return stop.stop_requested(); })) {
      const uint64_t done = execution.groups_finished();
      const double share = static_cast<double>(done) / static_cast<double>(total);
      const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      const std::string left =
          done == 0 ? "" : fmt::format(", about {:.0f} s left", seconds / share - seconds);
      std::fputs(fmt::format("\r\x1b[K{} of {} workgroups ({:.0f} %) in {:.0f} s{}", done, total, 100 * share,
                             seconds, left)
                     .c_str(),
                 stderr);
      shown = true;
    }
    if (shown) std::fputs("\r\x1b[K", stderr);
  }

  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::jthread thread_;
};

MonitoredExecution::MonitoredExecution(const emu::Launch& launch, emu::Execution& execution,
                                       bool show_progress)
    : launch_(launch), execution_(execution) {
  if (show_progress && isatty(STDERR_FILENO) != 0) progress_ = std::make_unique<ProgressLine>(execution);
}

MonitoredExecution::~MonitoredExecution() = default;

emu::Outcome MonitoredExecution::run(uint64_t time_slice) {
  const emu::Outcome outcome = [&] {
    const PauseOnInterrupt pause(execution_);
    return execution_.run(time_slice);
  }();
  was_interrupted_ = PauseOnInterrupt::was_pressed;
  if (!was_interrupted_ || outcome != emu::Outcome::paused) return outcome;
  const bool shows_progress = std::exchange(progress_, nullptr) != nullptr;
  say_where_waves_are(launch_, execution_);
  if (shows_progress) progress_ = std::make_unique<ProgressLine>(execution_);
  return outcome;
}

emu::Outcome MonitoredExecution::run_in_host(uint64_t time_slice) {
  const emu::Outcome outcome = run(time_slice);
  if (!was_interrupted_) return outcome;
  if (std::exchange(has_warned_, true)) std::_Exit(kInterruptedStatus);
  pass_interrupt_to_host();
  if (outcome == emu::Outcome::paused)
    std::fputs("the program waits for its kernel; press Ctrl-C again to end it\n", stderr);
  return outcome;
}

bool Monitor::drive(emu::Launch& launch, emu::Execution& execution) {
  MonitoredExecution monitored(launch, execution, show_progress_);
  was_interrupted_ = monitored.run() == emu::Outcome::paused || monitored.was_interrupted();
  return true;
}

}  // namespace gcn::host
