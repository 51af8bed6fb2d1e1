#include "bench/compare_kernels.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/core.h>

#include "bench/table.hpp"
#include "bench/trial.hpp"
#include "isa/support/error.hpp"
#include "isa/support/process.hpp"

namespace gcn::bench {
namespace {

using Names = std::vector<std::string>;

std::vector<Workload> chosen(Family family, const KernelOptions& options) {
  std::vector<Workload> workloads = workloads_of(family);
  if (options.kernels.empty()) return workloads;
  std::erase_if(workloads,
                [&](const Workload& one) { return std::ranges::count(options.kernels, one.name) == 0; });
  return workloads;
}

Names targets_or(const Names& usual, const KernelOptions& options) {
  return options.targets.empty() ? usual : options.targets;
}

std::vector<Platform> opencl_peers(const KernelOptions& options) {
  std::vector<Platform> peers;
  for (const std::string& icd : options.peers) peers.push_back(opencl_peer(icd, options.runs));
  return peers;
}

/// The last launch is timed as often as the first. The best is the least of more, which counts on a noisy
/// host.
void print_first_launches(const std::vector<Timing>& timings) {
  const auto print = [&](std::string_view which, double Timing::* later) {
    std::vector<double> ratios;
    for (const Timing& timing : timings) {
      if (timing.best >= 5 && timing.best <= 20) ratios.push_back(timing.first / timing.*later);
    }
    if (ratios.empty()) return;
    std::ranges::sort(ratios);
    fmt::print(
        "A first launch over {}, of the {} that take 5 to 20 ms: geometric mean {:.2f}, median {:.2f}, "
        "highest {:.2f}\n",
        which, ratios.size(), geometric_mean(ratios), ratios[ratios.size() / 2], ratios.back());
  };
  fmt::print("\n");
  print("the last", &Timing::last);
  print("the best", &Timing::best);
}

void compare_with_peers(std::string_view caption, const std::vector<Workload>& workloads,
                        const std::vector<Platform>& peers, const Names& targets,
                        const KernelOptions& options) {
  if (workloads.empty()) return;
  std::vector<Platform> platforms = peers;
  std::vector<Table::Column> columns{{"Peer ms", false}};
  for (const std::string& target : targets) {
    platforms.push_back(emulator(target, 1, options.runs));
    columns.insert(columns.end(), {{target + " ms", false}, {"/ peer"}, {"First: + ms", false}});
  }
  Table table(caption, columns);
  std::vector<Timing> all_ours;
  for (const Workload& workload : workloads) {
    const std::vector<Timing> timings = run_trial(workload, platforms, options.rounds);
    const double peer = std::ranges::min(std::span(timings).first(peers.size()), {}, &Timing::best).best;
    std::vector<double> row{peer};
    for (const Timing& ours : std::span(timings).subspan(peers.size())) {
      row.insert(row.end(), {ours.best, ours.best / peer, ours.first - ours.best});
      all_ours.push_back(ours);
    }
    table.add_row(workload.name, row);
  }
  table.print_summary();
  if (options.runs != 1) print_first_launches(all_ours);
}

/// How many times faster two threads are than one. What the tools say must be the same.
double gain(const Workload& workload, const Timing& one_thread, const Timing& two_threads) {
  if (one_thread.messages != two_threads.messages) {
    throw InputError(fmt::format("{} on one thread gives\n{}\nbut on two\n{}", workload.name,
                                 one_thread.messages, two_threads.messages));
  }
  return one_thread.best / two_threads.best;
}

}  // namespace

void compare_kernels(const KernelOptions& options) {
  compare_with_peers("Kernels beside OpenCL on the CPU, one thread each", chosen(Family::kernels, options),
                     opencl_peers(options), targets_or({"gfx900", "gfx942"}, options), options);
}

void compare_images(const KernelOptions& options) {
  compare_with_peers("Images beside OpenCL on the CPU, one thread each", chosen(Family::images, options),
                     opencl_peers(options), targets_or({"gfx900"}, options), options);
}

void compare_matrix_products(const KernelOptions& options) {
  compare_with_peers("Products of 1024 cubed beside OpenBLAS's sgemm, one thread each",
                     chosen(Family::matrix, options), {blas_peer(options.runs)},
                     targets_or({"gfx942"}, options), options);
}

void compare_tools(const KernelOptions& options) {
  const std::vector<Workload> workloads = chosen(Family::kernels, options);
  if (workloads.empty()) return;
  const std::string target = targets_or({"gfx900"}, options).front();
  // The peer only gives the result. A profiled launch is long, and so needs no repeats.
  const std::vector<Platform> platforms{opencl_peer(options.peers.front(), 1),
                                        emulator(target, 1, options.runs),
                                        emulator(target, 2, options.runs),
                                        emulator(target, 1, options.runs, "GCNEMU_CHECK=1"),
                                        emulator(target, 2, options.runs, "GCNEMU_CHECK=1"),
                                        emulator(target, 1, 1, "GCNEMU_PROFILE=1"),
                                        emulator(target, 2, 1, "GCNEMU_PROFILE=1")};
  Table table("Tools on " + target +
                  " over a plain run; and for each, how many times faster two threads are than one",
              {{"Plain ms", false}, {"2 threads"}, {"--check"}, {"2 threads"}, {"profile"}, {"2 threads"}});
  for (const Workload& workload : workloads) {
    const std::vector<Timing> timings = run_trial(workload, platforms, options.rounds);
    const double plain = timings[1].best;
    table.add_row(workload.name, {plain, gain(workload, timings[1], timings[2]), timings[3].best / plain,
                                  gain(workload, timings[3], timings[4]), timings[5].best / plain,
                                  gain(workload, timings[5], timings[6])});
  }
  table.print_summary();
}

void compare_sorts(const KernelOptions& options) {
  const ProcessResult run = run_process(
      {GCN_EMULATOR, "exec", "--threads", "1", "--", GCN_SORT_TIMER, std::to_string(options.runs)});
  if (run.status != 0) throw InputError("the sort failed:\n" + run.err);
  size_t keys = 0;
  double host = 0;
  double device = 0;
  std::istringstream(run.out) >> keys >> host >> device;
  fmt::print(
      "\nrocPRIM's radix sort of {} keys on gfx900, one thread: {:.0f} ms, {:.2f} times std::sort's {:.0f} "
      "ms\n",
      keys, 1e3 * device, device / host, 1e3 * host);
}

}  // namespace gcn::bench
