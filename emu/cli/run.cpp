#include <memory>

#include "emu/cli/launch_runner.hpp"
#include "emu/cli/trace.hpp"
#include "emu/cli/verbs.hpp"

namespace gcn::cli {

Command run_verb() {
  struct Choices {
    LaunchOptions launch;
    bool trace = false;
  };
  const auto choices = std::make_shared<Choices>();

  Command verb{
      .name = "run",
      .summary = "Run a kernel, and show the buffers that it changed",
      .details = std::string(kLaunchHelp),
      .examples =
          {"gcnemu run snippet.s --lds 256 --print v2 --trace",
           "gcnemu run scale.cl --global 1024 --arg buf:f32:1024:iota --arg f32:2 --save arg0=out.npy"},
      .options = choices->launch.options()};
  verb.options.push_back(
      {"--trace", "", "Print each instruction with what it changed", set_flag(choices->trace)});
  verb.run = [choices] {
    Trace trace;
    RunPlan plan{.show_changes = true, .show_progress = !choices->trace};
    if (choices->trace) plan.tools.push_back(&trace);
    return run_launches(choices->launch, plan);
  };
  return verb;
}

}  // namespace gcn::cli
