#pragma once

#include <memory>
#include <optional>

#include "emu/debug/terminal/options.hpp"
#include "emu/runtime/tool.hpp"

namespace gcn::debug {

/// The debugger with gdb's commands, on standard input and output.
class Terminal {
 public:
  /// See Debugger for `checker` and `launches`.
  Terminal(TerminalOptions options, emu::Tool* checker, std::optional<uint64_t> launches);
  ~Terminal();

  /// To attach to the launches.
  emu::Tool& tool();
  bool has_quit() const;
  /// Whether a command failed, with nobody at a prompt to see it.
  bool has_script_failed() const;

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace gcn::debug
