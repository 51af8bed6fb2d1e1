#pragma once

#include <functional>
#include <string>
#include <vector>

#include "emu/debug/session/debugger.hpp"

namespace gcn::debug::dap {

/// How a "launch" request is carried out.
struct LaunchHandler {
  /// Takes FILE and the launch options as a command line has them. It prints its messages and results,
  /// and gives the exit status.
  std::function<int(const std::vector<std::string>& words, const Debugger::FrontEnd& front_end)> run;
  /// Such as "--global".
  std::vector<std::string> option_names;
  /// The first words of the command that runs an application.
  std::vector<std::string> exec_command;
};

/// Speaks the Debug Adapter Protocol on standard input and output, until the client leaves.
/// Throws Error if it sends something else.
void serve(const LaunchHandler& launcher);

}  // namespace gcn::debug::dap
