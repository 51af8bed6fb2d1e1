#pragma once

#include <string>
#include <vector>

#include "isa/command/command.hpp"

namespace gcn::debug {

struct TerminalOptions {
  /// They are run before any are read.
  std::vector<std::string> commands;
  /// Read none from standard input.
  bool is_batch = false;
  /// In an application, through the OpenCL driver. At the end of input it then runs on alone.
  bool is_in_host = false;

  /// They write into this object.
  std::vector<Option> options() {
    return {{"--ex", "COMMAND", "Run a debugger command first; 'source FILE' runs a script",
             add_text(commands), true},
            {"--batch", "", "Leave the debugger after the --ex commands", set_flag(is_batch)}};
  }
};

}  // namespace gcn::debug
