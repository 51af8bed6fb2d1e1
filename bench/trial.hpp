// Runs one workload on one platform after another. The first result is the one that all others must match.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "bench/workloads.hpp"

namespace gcn::bench {

/// A timer, and how it is started.
struct Platform {
  std::string timer;
  std::vector<std::string> environment;
  unsigned runs;
};

/// These run on one thread.
Platform opencl_peer(const std::string& icd, unsigned runs);
Platform blas_peer(unsigned runs);

/// `tool` is a setting such as GCNEMU_CHECK=1, or empty.
Platform emulator(const std::string& target, unsigned threads, unsigned runs, const std::string& tool = "");

struct Timing {
  /// The least milliseconds, over all rounds, of a process's first launch, of any, and of its last.
  double first = INFINITY;
  double best = INFINITY;
  double last = INFINITY;
  /// What the platform's tools printed.
  std::string messages;
};

/// A timing for each platform. They take turns, so that a busy spell of the machine does not fall on one
/// alone. Throws InputError if a run fails or a result differs.
std::vector<Timing> run_trial(const Workload& workload, const std::vector<Platform>& platforms,
                              unsigned rounds);

}  // namespace gcn::bench
