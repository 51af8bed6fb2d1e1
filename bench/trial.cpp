#include "bench/trial.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>

#include "isa/support/error.hpp"
#include "isa/support/file.hpp"
#include "isa/support/process.hpp"

namespace gcn::bench {

Platform opencl_peer(const std::string& icd, unsigned runs) {
  return {GCN_KERNEL_TIMER,
          {"OCL_ICD_VENDORS=" + icd, "POCL_MAX_PTHREAD_COUNT=1", "POCL_CPU_MAX_CU_COUNT=1"},
          runs};
}

Platform blas_peer(unsigned runs) { return {GCN_BLAS_TIMER, {}, runs}; }

Platform emulator(const std::string& target, unsigned threads, unsigned runs, const std::string& tool) {
  Platform platform{GCN_KERNEL_TIMER,
                    {"OCL_ICD_VENDORS=" GCN_OPENCL_DRIVER, "GCNEMU_MCPU=" + target,
                     fmt::format("GCNEMU_THREADS={}", threads)},
                    runs};
  if (!tool.empty()) platform.environment.push_back(tool);
  return platform;
}

std::vector<Timing> run_trial(const Workload& workload, const std::vector<Platform>& platforms,
                              unsigned rounds) {
  const TemporaryDirectory directory;
  const std::string output = directory / "result";
  std::vector<uint8_t> expected;
  std::vector<Timing> timings(platforms.size());
  for (size_t turn = 0; turn < rounds * platforms.size(); ++turn) {
    const Platform& platform = platforms[turn % platforms.size()];
    const std::vector<std::string> command{platform.timer, std::string(workload.name),
                                           std::to_string(platform.runs), output};
    const std::string line =
        fmt::format("{} {}", fmt::join(platform.environment, " "), fmt::join(command, " "));
    const ProcessResult run = run_process(command, {.environment = platform.environment});
    if (run.status != 0) throw InputError(fmt::format("this failed: {}\n{}", line, run.err));

    const std::vector<uint8_t> result = read_file(output);
    if (turn == 0) expected = result;
    if (!results_agree(workload.output().element, result, expected)) {
      throw InputError("this gives another result than the first peer: " + line);
    }
    double first = 0;
    double best = 0;
    double last = 0;
    std::istringstream(run.out) >> first >> best >> last;
    Timing& timing = timings[turn % platforms.size()];
    timing = {std::min(timing.first, 1e3 * first), std::min(timing.best, 1e3 * best),
              std::min(timing.last, 1e3 * last), run.err};
  }
  return timings;
}

}  // namespace gcn::bench
