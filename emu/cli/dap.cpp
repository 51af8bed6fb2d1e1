#include <optional>

#include "emu/cli/launch_runner.hpp"
#include "emu/cli/verbs.hpp"
#include "emu/debug/dap/server.hpp"

namespace gcn::cli {
namespace {

int launch_for_editor(std::vector<std::string> words, const debug::Debugger::FrontEnd& front_end) {
  LaunchOptions options;
  Command command{.name = "gcnemu debug", .options = options.options()};
  command.run = [&] {
    std::optional<debug::Debugger> debugger;
    const auto make_debugger = [&](emu::Tool* checker, size_t launches) -> emu::Tool& {
      return debugger.emplace(front_end, checker, launches);
    };
    return run_launches(
        options,
        {.optimisation = 0, .make_debugger = make_debugger, .print_findings = false, .show_changes = true});
  };
  std::vector<char*> arguments{command.name.data()};
  for (std::string& word : words) arguments.push_back(word.data());
  return run_command_line(command, static_cast<int>(arguments.size()), arguments.data());
}

}  // namespace

Command dap_verb() {
  return {
      .name = "dap",
      .summary = "Be an editor's debugger, through the Debug Adapter Protocol",
      .details =
          "The editor starts it, and talks to it on standard input and output. A launch configuration has:\n"
          "  program       FILE, as for 'gcnemu debug'; or an application, as for 'gcnemu exec'\n"
          "  args          FILE's launch options or the application's arguments, as a list of words\n"
          "  options       more options for gcnemu, such as --check\n"
          "  env           more environment variables for an application\n"
          "  cwd           the directory that paths start from\n"
          "  stopOnEntry   true to stop before the first instruction",
      .examples = {"gcnemu dap"},
      .run = [] {
        debug::dap::LaunchHandler launcher{.run = launch_for_editor,
                                           .exec_command = {"/proc/self/exe", "exec"}};
        LaunchOptions options;
        for (const Option& option : options.options()) launcher.option_names.push_back(option.names);
        debug::dap::serve(launcher);
        return 0;
      }};
}

}  // namespace gcn::cli
