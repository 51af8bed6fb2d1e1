#include <memory>
#include <optional>

#include "emu/cli/launch_runner.hpp"
#include "emu/cli/verbs.hpp"
#include "emu/debug/terminal/terminal.hpp"

namespace gcn::cli {

Command debug_verb() {
  struct Choices {
    LaunchOptions launch;
    debug::TerminalOptions terminal;
  };
  const auto choices = std::make_shared<Choices>();

  Command verb{
      .name = "debug",
      .summary = "Step through a kernel, forwards and backwards, with gdb's commands",
      .details = "It starts stopped before the first instruction; 'help' lists the commands.\n\n" +
                 std::string(kLaunchHelp),
      .examples =
          {"gcnemu debug reduce.cl --global 256 --local 128 --arg buf:u32:256:iota --arg buf:u32:2 --check",
           "gcnemu debug snippet.s --lds 256 --batch --ex 'stepi 3' --ex 'print v1' --ex 'info lds'"},
      .options = choices->launch.options()};
  for (Option& option : choices->terminal.options()) verb.options.push_back(std::move(option));
  verb.run = [choices] {
    constexpr int kUsageStatus = 2;
    std::optional<debug::Terminal> terminal;
    const auto make_debugger = [&](emu::Tool* checker, size_t launches) -> emu::Tool& {
      return terminal.emplace(choices->terminal, checker, launches).tool();
    };
    const int status = run_launches(
        choices->launch,
        {.optimisation = 0, .make_debugger = make_debugger, .print_findings = false, .print_printf = false});
    return status == 0 && terminal->has_script_failed() ? kUsageStatus : status;
  };
  return verb;
}

}  // namespace gcn::cli
