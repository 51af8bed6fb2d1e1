#pragma once

#include <string>

#include "emu/debug/dap/json.hpp"
#include "emu/debug/terminal/context.hpp"

namespace gcn::debug::dap {

/// The editor's debug console, which takes the terminal's commands as well as expressions.
class Console {
 public:
  /// It does not show printf's output, which reaches the editor through the diverted standard output.
  explicit Console(Session& session) : context_{.session = session, .is_in_host = true} {}

  /// Text that has a value is an expression, so a variable may have a command's name.
  bool is_command(const std::string& line, const Focus& focus);
  /// Gives what the command printed. Throws InputError if it fails.
  std::string run(const std::string& line);
  Json completions(const Json& arguments, unsigned first_column);

 private:
  Context context_;
};

}  // namespace gcn::debug::dap
