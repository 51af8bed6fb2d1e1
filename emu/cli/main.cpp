#include <cstdlib>

#include "emu/cli/verbs.hpp"
#include "isa/support/log.hpp"

namespace {

// As a variable, the choice also reaches the drivers in the processes that `exec` starts.
void add_log_option(gcn::Command& verb) {
  verb.options.push_back({"-v,--verbose", "",
                          "Log builds, cache hits, launches, API calls and compiled regions",
                          [](const std::string&) { setenv(gcn::kLogVariable, "debug", 1); }});
  verb.run = [run = verb.run, name = verb.name] {
    gcn::log_info("gcnemu {}", name);
    return run();
  };
}

}  // namespace

int main(int argc, char** argv) {
  using namespace gcn::cli;
  gcn::Command program{
      .name = "gcnemu",
      .summary =
          "Run, check, debug and profile kernels for AMD GCN and CDNA GPUs (gfx6 to gfx950), with no GPU",
      .examples = {"gcnemu run reduce.s --global 1024 --local 256 --arg buf:u32:1024:iota --arg buf:u32:4",
                   "gcnemu run --help"},
      .verbs = {
          run_verb(),
          lint_verb(),
          debug_verb(),
          profile_verb(),
          occupancy_verb(),
          devices_verb(),
          test_verb(),
          exec_verb(),
          dap_verb(),
      }};
  for (gcn::Command& verb : program.verbs) add_log_option(verb);
  return gcn::run_command_line(program, argc, argv);
}
