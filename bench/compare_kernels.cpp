#include "bench/compare_kernels.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include <fmt/core.h>

#include "bench/workloads.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"
#include "isa/support/process.hpp"

namespace gcn::bench {
namespace {

/// Runs one workload on one platform after another. The first result is the one that all others must match.
class Trial {
 public:
  Trial(const Workload& workload, const KernelOptions& options) : workload_(workload), options_(options) {}

  double on_peer(const std::string& icd) {
    return seconds({"OCL_ICD_VENDORS=" + icd, "POCL_MAX_PTHREAD_COUNT=1", "POCL_CPU_MAX_CU_COUNT=1"},
                   options_.runs);
  }

  double on_emulator(unsigned threads, const std::string& setting = "GCN_SIMD=", unsigned runs = 0) {
    return seconds({"OCL_ICD_VENDORS=" GCN_OPENCL_DRIVER, "GCNEMU_MCPU=" + options_.target,
                    fmt::format("GCNEMU_THREADS={}", threads), setting},
                   runs != 0 ? runs : options_.runs);
  }

 private:
  double seconds(const std::vector<std::string>& environment, unsigned runs) {
    const std::string output = directory_ / "result";
    const ProcessResult run =
        run_process({GCN_KERNEL_TIMER, std::string(workload_.name), std::to_string(runs), output},
                    {.environment = environment});
    if (run.status != 0)
      throw InputError(fmt::format("{} failed with {}:\n{}", workload_.name, environment[0], run.err));
    const std::vector<uint8_t> result = read_file(output);
    if (expected_.empty()) expected_ = result;
    if (!results_agree(workload_.output().element, result, expected_)) {
      throw InputError(fmt::format("{} gives another result with {}", workload_.name, environment[0]));
    }
    return std::stod(run.out);
  }

  const Workload& workload_;
  const KernelOptions& options_;
  TemporaryDirectory directory_;
  std::vector<uint8_t> expected_;
};

/// The best seconds so far.
struct Times {
  double peer = INFINITY;
  double plain = INFINITY;
  double avx2 = INFINITY;
  double two_threads = INFINITY;
  double checked = INFINITY;
};

void keep_best(double& best, double seconds) { best = std::min(best, seconds); }

/// Prints the times of a row, and gives its ratios.
std::vector<double> measure(const Workload& workload, const KernelOptions& options) {
  Trial trial(workload, options);
  Times best;
  // In turns, so that a busy spell of the machine does not fall on one side alone.
  for (unsigned round = 0; round < options.rounds; ++round) {
    for (const std::string& peer : options.peers) keep_best(best.peer, trial.on_peer(peer));
    keep_best(best.plain, trial.on_emulator(1));
    if (options.plain_only) continue;
    keep_best(best.avx2, trial.on_emulator(1, "GCN_SIMD=avx2"));
    keep_best(best.two_threads, trial.on_emulator(2));
    keep_best(best.checked, trial.on_emulator(1, "GCNEMU_CHECK=1", std::min(options.runs, 2U)));
  }
  fmt::print("| {:14} | {:9.1f} | {:9.1f} |", workload.name, 1e3 * best.peer, 1e3 * best.plain);
  if (options.plain_only) return {best.plain / best.peer};
  return {best.plain / best.peer, best.avx2 / best.peer, best.plain / best.two_threads,
          best.checked / best.plain};
}

void end_row(const std::vector<double>& ratios) {
  for (const double ratio : ratios) fmt::print(" {:9.2f} |", ratio);
  fmt::print("\n");
  std::fflush(stdout);
}

}  // namespace

void compare_kernels(const KernelOptions& options) {
  std::vector<const Workload*> workloads;
  for (const std::string& name : options.kernels) workloads.push_back(&find_workload(name));
  for (const Workload& workload : all_workloads()) {
    if (options.kernels.empty()) workloads.push_back(&workload);
  }
  fmt::print("Kernels for {}, best of {} rounds of {} runs, against:\n", options.target, options.rounds,
             options.runs);
  for (const std::string& peer : options.peers) fmt::print("  {}\n", peer);
  fmt::print("\n| Kernel         |   Peer ms | gcnemu ms |    / peer |{}\n",
             options.plain_only ? "" : " AVX2/peer | 2 threads |   --check |");

  std::vector<double> means(options.plain_only ? 1 : 4, 1.0);
  for (const Workload* workload : workloads) {
    const std::vector<double> ratios = measure(*workload, options);
    end_row(ratios);
    for (size_t column = 0; column < means.size(); ++column) {
      means[column] *= std::pow(ratios[column], 1.0 / static_cast<double>(workloads.size()));
    }
  }
  fmt::print("| geometric mean | {0:9} | {0:9} |", "");
  end_row(means);
}

}  // namespace gcn::bench
