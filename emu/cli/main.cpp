#include "emu/cli/verbs.hpp"

int main(int argc, char** argv) {
  using namespace gcn::cli;
  const gcn::Command program{
      .name = "gcnemu",
      .summary = "Run, check, debug and profile kernels for AMD GCN GPUs (gfx6 to gfx9), with no GPU",
      .examples = {"gcnemu run reduce.s --global 1024 --local 256 --arg buf:u32:1024:iota --arg buf:u32:4",
                   "gcnemu run --help"},
      .verbs = {
          run_verb(),
          debug_verb(),
          profile_verb(),
          occupancy_verb(),
          devices_verb(),
          test_verb(),
          exec_verb(),
          dap_verb(),
      }};
  return gcn::run_command_line(program, argc, argv);
}
