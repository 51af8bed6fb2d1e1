#include <fmt/core.h>

#include "bench/compare_kernels.hpp"
#include "bench/whole_process.hpp"
#include "isa/command/command.hpp"

int main(int argc, char** argv) {
  using namespace gcn;
  bench::KernelOptions options;
  const Command command{
      .name = "gcnbench",
      .summary = "Time the emulator beside native OpenCL platforms",
      .examples = {"gcnbench --peer /etc/OpenCL/vendors/pocl.icd --plain sgemm hash"},
      .options = {{"kernels", "KERNEL", "Only these kernels of bench/kernels", add_text(options.kernels),
                   true},
                  target_option(set_text(options.target)),
                  {"--peer", "FILE", "The ICD file of a platform to compare with", add_text(options.peers),
                   true, true},
                  {"--rounds", "N", "Give each platform N turns; default 5", set_number(options.rounds, 1)},
                  {"--runs", "N", "Run the kernel N times in a turn; default 5", set_number(options.runs, 1)},
                  {"--plain", "", "Only the kernel times on one thread", set_flag(options.plain_only)}},
      .run = [&options] {
        bench::compare_kernels(options);
        if (!options.plain_only) {
          fmt::print("\n");
          bench::measure_whole_process();
        }
        return 0;
      }};
  return run_command_line(command, argc, argv);
}
