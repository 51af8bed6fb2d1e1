#include "emu/exec/parallel_run.hpp"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "emu/exec/threads.hpp"

namespace gcn::emu {
namespace {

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
    uint64_t stop_at = worker.statistics().wave_instructions;
    work_alone(worker, units_.size() * thread / threads_, units_.size() * (thread + 1) / threads_, stop_at);
    while (!must_stop()) {
      const bool may_get_more = owners_.load() != 0;
      if (help(worker, stop_at)) continue;
      if (!may_get_more) break;
      std::this_thread::yield();
    }
  }

 private:
  struct alignas(64) Claim {
    /// At first by the unit's own thread. To take it for each turn would make that wait for all its stores.
    std::atomic<bool> taken = true;
  };

  bool must_stop() const {
    return launch_.stop.load(std::memory_order_relaxed) || out_of_leases_.load(std::memory_order_relaxed) ||
           launch_.suspicious_turns.load(std::memory_order_relaxed) != 0;
  }

  void work_alone(Worker& worker, size_t first, size_t end, uint64_t& stop_at) {
    size_t idle_in_a_row = 0;
    for (size_t index = first; idle_in_a_row < end - first; index = index + 1 == end ? first : index + 1) {
      if (must_stop() || owners_.load(std::memory_order_relaxed) != threads_) break;
      idle_in_a_row = give_turn(worker, units_[index], stop_at) ? 0 : idle_in_a_row + 1;
    }
    for (size_t index = first; index < end; ++index)
      claims_[index].taken.store(false, std::memory_order_release);
    --owners_;
  }

  /// False if there was nothing to do.
  bool help(Worker& worker, uint64_t& stop_at) {
    bool worked = false;
    for (size_t index = 0; index < units_.size() && !must_stop(); ++index) {
      if (claims_[index].taken.exchange(true, std::memory_order_acquire)) continue;
      worked |= give_turn(worker, units_[index], stop_at);
      claims_[index].taken.store(false, std::memory_order_release);
    }
    return worked;
  }

  bool give_turn(Worker& worker, ComputeUnit& unit, uint64_t& stop_at) {
    if (unit.is_idle()) return false;
    // In good time, since the last instructions of a lease are counted one by one.
    if (stop_at - worker.statistics().wave_instructions < lease_ / 4 && leases_left_ > 0)
      renew_lease(stop_at);
    while (!worker.run_group_turn(unit, stop_at) && renew_lease(stop_at)) {
    }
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
  size_t threads_;
  /// The threads that still keep their units to themselves.
  std::atomic<size_t> owners_;
};

}  // namespace

void run_in_parallel(SharedLaunch& launch, std::span<ComputeUnit> units,
                     std::span<const std::unique_ptr<Worker>> workers, uint64_t max_instructions) {
  ParallelRun run(launch, units, workers.size(), max_instructions);
  run_on_threads(workers.size(), launch.stop, [&](size_t thread) { run.work(*workers[thread], thread); });
}

}  // namespace gcn::emu
