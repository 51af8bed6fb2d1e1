#include "emu/exec/parallel_run.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace gcn::emu {
namespace {

class ParallelRun {
 public:
  ParallelRun(SharedLaunch& launch, std::span<ComputeUnit> units, uint64_t max_instructions)
      : launch_(launch),
        units_(units),
        claims_(units.size()),
        lease_(std::max<uint64_t>(1 << 22, 4 * launch.longest_turn)),
        leases_left_(static_cast<int64_t>(max_instructions / lease_)) {}

  /// A thread keeps to its own units, which stay in its cache, and helps with the others when they are done.
  void work(Worker& worker, size_t first_unit, size_t end_unit) {
    uint64_t stop_at = worker.statistics().wave_instructions;
    try {
      while (give_each_a_turn(worker, first_unit, end_unit, stop_at)) {
      }
      while (give_each_a_turn(worker, 0, units_.size(), stop_at)) {
      }
    } catch (...) {
      launch_.stop = true;
      throw;
    }
  }

 private:
  struct alignas(64) Claim {
    std::atomic<bool> taken = false;
  };

  /// False if there was nothing to do.
  bool give_each_a_turn(Worker& worker, size_t first_unit, size_t end_unit, uint64_t& stop_at) {
    bool worked = false;
    for (size_t index = first_unit; index < end_unit; ++index) {
      if (launch_.stop.load(std::memory_order_relaxed) || out_of_leases_.load(std::memory_order_relaxed)) {
        return false;
      }
      if (claims_[index].taken.exchange(true, std::memory_order_acquire)) continue;
      if (!units_[index].is_idle()) {
        worked = true;
        // In good time, since the last instructions of a lease are counted one by one.
        if (stop_at - worker.statistics().wave_instructions < lease_ / 4 && leases_left_ > 0)
          renew_lease(stop_at);
        while (!worker.run_group_turn(units_[index], stop_at) && renew_lease(stop_at)) {
        }
      }
      claims_[index].taken.store(false, std::memory_order_release);
    }
    return worked;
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
};

}  // namespace

void run_in_parallel(SharedLaunch& launch, std::span<ComputeUnit> units,
                     std::span<const std::unique_ptr<Worker>> workers, uint64_t max_instructions) {
  ParallelRun run(launch, units, max_instructions);
  const auto work = [&](size_t thread) {
    run.work(*workers[thread], units.size() * thread / workers.size(),
             units.size() * (thread + 1) / workers.size());
  };
  std::vector<std::future<void>> others;
  for (size_t thread = 1; thread < workers.size(); ++thread) {
    others.push_back(std::async(std::launch::async, work, thread));
  }
  work(0);
  for (std::future<void>& other : others) other.get();
}

}  // namespace gcn::emu
