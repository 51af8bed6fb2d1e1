#include "emu/exec/parallel_run.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <utility>
#include <vector>

#include "emu/exec/threads.hpp"

namespace gcn::emu {
namespace {

/// What one thread has done in this run.
class Share {
 public:
  explicit Share(Worker& own) : worker(own), stop_at(own.statistics().wave_instructions) {
    worker.take_time_lost_to_locks();
  }

  /// Whether it has lost so much time of late that it could have done the work of all `threads` instead.
  bool would_be_quicker_alone(size_t threads) {
    constexpr std::chrono::microseconds kEnoughToJudge{250};
    time_lost_ += worker.take_time_lost_to_locks();
    if (time_lost_ < kEnoughToJudge) return false;
    const Clock::time_point now = Clock::now();
    const Clock::duration time = now - std::exchange(judged_at_, now);
    return (time - std::exchange(time_lost_, {})) * static_cast<int64_t>(threads) < time;
  }

  Worker& worker;
  /// The end of its lease.
  uint64_t stop_at;

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point judged_at_ = Clock::now();
  Clock::duration time_lost_{};
};

class ParallelRun {
 public:
  ParallelRun(SharedLaunch& launch, std::span<ComputeUnit> units, size_t threads, uint64_t max_instructions)
      : launch_(launch),
        units_(units),
        claims_(units.size()),
        lease_(std::max<uint64_t>(1 << 22, 4 * launch.longest_turn)),
        leases_left_(static_cast<int64_t>(max_instructions / lease_)),
        threads_(threads),
        owners_(threads) {}

  /// A thread keeps to its own units, which stay in its cache. Once one has none left, all share all.
  void work(Worker& worker, size_t thread) {
    Share share(worker);
    work_alone(share, units_.size() * thread / threads_, units_.size() * (thread + 1) / threads_);
    while (!must_stop()) {
      const bool may_get_more = owners_.load() != 0;
      if (help(share)) continue;
      if (!may_get_more) break;
      std::this_thread::yield();
    }
  }
  bool is_contended() const { return is_contended_.load(std::memory_order_relaxed); }

 private:
  struct alignas(64) Claim {
    /// At first by the unit's own thread. To take it for each turn would make that wait for all its stores.
    std::atomic<bool> taken = true;
  };

  bool must_stop() const {
    return launch_.stop.load(std::memory_order_relaxed) || out_of_leases_.load(std::memory_order_relaxed) ||
           launch_.suspicious_turns.load(std::memory_order_relaxed) != 0 || is_contended();
  }

  /// Other threads may be waiting for a share of the units meanwhile.
  uint32_t turns_at_once(const Worker& worker) const {
    constexpr uint64_t kInstructionsAtOnce = 1 << 15;
    const uint64_t each = (worker.instructions_per_wave() + 1) * launch_.occupancy.waves_per_group;
    return std::clamp<uint64_t>(kInstructionsAtOnce / each, 1, Worker::kMostTurnsAtOnce);
  }

  void work_alone(Share& share, size_t first, size_t end) {
    const std::span own = units_.subspan(first, end - first);
    for (size_t current = 0, idle_in_a_row = 0; idle_in_a_row < own.size();) {
      if (must_stop() || owners_.load(std::memory_order_relaxed) != threads_) break;
      idle_in_a_row = give_turns(share, own, current, turns_at_once(share.worker)) ? 0 : idle_in_a_row + 1;
    }
    release(first, end);
    --owners_;
  }

  void release(size_t first, size_t end) {
    for (size_t index = first; index < end; ++index)
      claims_[index].taken.store(false, std::memory_order_release);
  }

  /// False if there was nothing to do. Neighbours are taken together, since short workgroups are quicker so.
  bool help(Share& share) {
    const size_t most = std::clamp<size_t>(units_.size() / threads_ / 2, 1, turns_at_once(share.worker));
    bool worked = false;
    for (size_t first = 0, end = 0; first < units_.size() && !must_stop();
         first = end = std::max(end, first + 1)) {
      while (end < std::min(units_.size(), first + most) &&
             !claims_[end].taken.exchange(true, std::memory_order_acquire))
        ++end;
      const std::span taken = units_.subspan(first, end - first);
      for (size_t current = 0; !taken.empty() && !must_stop();) {
        worked |= give_turns(share, taken, current, static_cast<uint32_t>(taken.size() - current));
        if (current == 0) break;
      }
      release(first, end);
    }
    return worked;
  }

  /// As Worker::run_group_turns. False if the current unit is idle, and was passed over.
  bool give_turns(Share& share, std::span<ComputeUnit> units, size_t& current, uint32_t most_turns) {
    if (units[current].is_idle()) {
      current = (current + 1) % units.size();
      return false;
    }
    Worker& worker = share.worker;
    uint64_t& stop_at = share.stop_at;
    // In good time, since the last instructions of a lease are counted one by one.
    if (stop_at - worker.statistics().wave_instructions < lease_ / 4 && leases_left_ > 0)
      renew_lease(stop_at);
    while (!worker.run_group_turns(units, current, most_turns, stop_at) && renew_lease(stop_at)) {
    }
    if (share.would_be_quicker_alone(threads_)) is_contended_ = true;
    return true;
  }

  /// Instructions are handed out in leases, so that threads need not share a counter.
  bool renew_lease(uint64_t& stop_at) {
    if (launch_.stop) return false;
    if (leases_left_.fetch_sub(1) <= 0) {
      out_of_leases_ = true;
      return false;
    }
    stop_at += lease_;
    return true;
  }

  SharedLaunch& launch_;
  std::span<ComputeUnit> units_;
  std::vector<Claim> claims_;
  uint64_t lease_;
  std::atomic<int64_t> leases_left_;
  std::atomic<bool> out_of_leases_ = false;
  std::atomic<bool> is_contended_ = false;
  size_t threads_;
  /// The threads that still keep their units to themselves.
  std::atomic<size_t> owners_;
};

}  // namespace

bool run_in_parallel(SharedLaunch& launch, std::span<ComputeUnit> units,
                     std::span<const std::unique_ptr<Worker>> workers, uint64_t max_instructions) {
  ParallelRun run(launch, units, workers.size(), max_instructions);
  run_on_threads(workers.size(), launch.stop, [&](size_t thread) { run.work(*workers[thread], thread); });
  return run.is_contended();
}

}  // namespace gcn::emu
