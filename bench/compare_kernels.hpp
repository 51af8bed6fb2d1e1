// The tables that time kernels on the emulator and on its peers. Each throws InputError if a run fails or a
// result differs.
#pragma once

#include <string>
#include <vector>

namespace gcn::bench {

struct KernelOptions {
  /// Empty for each table's own.
  std::vector<std::string> targets;
  /// ICD files or libraries of native OpenCL platforms. The fastest on each kernel is its baseline.
  std::vector<std::string> peers;
  /// Empty for all. A table with none of them is left out.
  std::vector<std::string> kernels;
  /// Each round starts a process per platform and setting, which runs the kernel `runs` times.
  unsigned rounds = 3;
  unsigned runs = 5;
};

// On one thread, over the peer's time; and what a first launch costs.
void compare_kernels(const KernelOptions& options);
void compare_images(const KernelOptions& options);
void compare_matrix_products(const KernelOptions& options);

/// What --check and the profiler cost, and what a second thread gains, on the first target.
void compare_tools(const KernelOptions& options);

/// rocPRIM's sort beside the host's.
void compare_sorts(const KernelOptions& options);

}  // namespace gcn::bench
