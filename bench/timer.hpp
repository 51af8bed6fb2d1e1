// A timer is a program that runs one workload on one platform: `TIMER NAME RUNS OUTPUT` prints the seconds of
// the first run, the best and the last, and leaves the last one's result in OUTPUT.
#pragma once

#include <algorithm>
#include <chrono>
#include <exception>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "bench/workloads.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"
#include "isa/support/number.hpp"

namespace gcn::bench {

/// All of a timer's `main`. Only the platform's `run` is timed, and `clear` comes before each.
template <class Platform>
int time_workload(int argc, char** argv) {
  try {
    if (argc != 4) throw InputError(fmt::format("usage: {} NAME RUNS OUTPUT", argv[0]));
    Platform platform(find_workload(argv[1]));
    std::vector<double> times(parse_unsigned(argv[2], 1, 1'000'000));
    for (double& seconds : times) {
      platform.clear();
      const auto start = std::chrono::steady_clock::now();
      platform.run();
      seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    write_file(argv[3], platform.result());
    fmt::print("{} {} {}\n", times.front(), std::ranges::min(times), times.back());
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 2;
  }
}

}  // namespace gcn::bench
