#pragma once

#include <string>
#include <vector>

#include "isa/command/command.hpp"

namespace gcn::debug {

struct TerminalOptions {
  /// Run before any command is read from standard input.
  std::vector<std::string> commands;
  /// No commands are read from standard input.
  bool is_batch = false;
  /// In an application, through the OpenCL driver. At the end of input it then runs on alone.
  bool is_in_host = false;

  /// The options write into this object, which must outlive them.
  std::vector<Option> options() {
    return {{"--ex", "COMMAND", "Run a debugger command first; 'source FILE' runs a script",
             add_text(commands), true},
            {"--batch", "", "Leave the debugger after the --ex commands", set_flag(is_batch)}};
  }
};

}  // namespace gcn::debug
