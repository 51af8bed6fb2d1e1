// What the terminal's commands work on, and remember from one to the next.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "emu/debug/session/session.hpp"

namespace gcn::debug {

struct Display {
  unsigned id = 0;
  std::string expression;
  /// The letter after the slash, or none.
  std::string letters;
};

/// Where a bare `x` goes on, and how.
struct Examination {
  std::optional<Location> next;
  char format = 'x';
  unsigned unit = 4;
  uint64_t count = 1;
};

struct Context {
  Session& session;
  bool colour = false;
  /// In an application, through the OpenCL driver. That prints what printf wrote, and can be detached from.
  bool is_in_host = false;

  /// Results that have not been written yet.
  std::string output;
  /// Commands to run before any more are read, the next one last.
  std::vector<std::string> pending;
  /// Counted since a line was last typed, to stop scripts that read each other.
  unsigned scripts_read = 0;

  std::vector<Display> displays;
  unsigned displays_made = 0;
  Examination examination;
  /// The lines that `list` showed last. Without a file, it shows those around the present one.
  SourceLine first_listed;
  unsigned last_listed = 0;

  const Debuggee& debuggee() const { return session.debuggee(); }
  const Symbols& symbols() const { return debuggee().symbols(); }

  template <class... Arguments>
  void say(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    output += fmt::format(format, std::forward<Arguments>(arguments)...);
    output += '\n';
  }
};

/// A command as it was typed: `print/x v2` has the letters "x" and the text "v2".
struct Request {
  std::string_view letters;
  std::string_view text;
};

}  // namespace gcn::debug
