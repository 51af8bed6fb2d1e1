// Times the kernels on the emulator and on its peers, and checks that their results agree.
#pragma once

#include <string>
#include <vector>

namespace gcn::bench {

struct KernelOptions {
  std::string target = "gfx701";
  /// ICD files or libraries of native OpenCL platforms. The fastest on each kernel is its baseline.
  std::vector<std::string> peers;
  /// Empty for all.
  std::vector<std::string> kernels;
  /// Each round starts a process per platform and setting, which runs the kernel `runs` times.
  unsigned rounds = 5;
  unsigned runs = 5;
  /// Leave out the runs with AVX2 forced, with two threads and with --check.
  bool plain_only = false;
};

/// Prints a table. Throws InputError if a run fails or a result differs.
void compare_kernels(const KernelOptions& options);

}  // namespace gcn::bench
