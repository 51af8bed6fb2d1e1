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
#include <optional>
#include <thread>

#include "emu/runtime/launch.hpp"

namespace gcn::emu {
namespace {

/// While it lives, SIGINT pauses an execution.
class PauseOnInterrupt {
 public:
  explicit PauseOnInterrupt(Execution& execution) {
    running_ = &execution;
    struct sigaction action{};
    action.sa_handler = [](int) { running_.load()->pause(); };
    action.sa_flags = SA_RESTART;
    sigaction(SIGINT, &action, &previous_);
  }
  ~PauseOnInterrupt() { sigaction(SIGINT, &previous_, nullptr); }

 private:
  static inline std::atomic<Execution*> running_;
  struct sigaction previous_{};
};

/// A line on stderr that appears after a second, and goes away with this object.
class ProgressLine {
 public:
  explicit ProgressLine(const Execution& execution)
      : thread_([this, &execution](const std::stop_token& stop) { show(execution, stop); }) {}

 private:
  void show(const Execution& execution, const std::stop_token& stop) {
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

void say_where_waves_are(const Launch& launch, const Execution& execution) {
  std::vector<SourcePlace> places;
  for (const Place& place : execution.wave_places()) places.push_back(launch.locate(place));
  fmt::print(stderr, "interrupted after {} wave instructions, with {} of {} workgroups finished\n{}",
             execution.statistics().wave_instructions, execution.groups_finished(),
             launch.dispatch().total_groups(), render_waves(places, wants_colour(stderr)));
}

}  // namespace

bool Monitor::drive(Launch& launch, Execution& execution) {
  const PauseOnInterrupt pause(execution);
  std::optional<ProgressLine> progress;
  if (show_progress_ && isatty(STDERR_FILENO) != 0) progress.emplace(execution);
  interrupted_ = execution.run() == Outcome::paused;
  progress.reset();
  if (interrupted_) say_where_waves_are(launch, execution);
  return true;
}

bool HostMonitor::drive(Launch& launch, Execution& execution) {
  Monitor::drive(launch, execution);
  if (!was_interrupted()) return true;
  std::raise(SIGINT);
  std::fputs("the program waits for its kernel; press Ctrl-C again to end it\n", stderr);
  Monitor::drive(launch, execution);
  if (!was_interrupted()) return true;
  std::_Exit(kInterruptedStatus);
}

}  // namespace gcn::emu
