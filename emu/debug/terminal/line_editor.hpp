#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "emu/debug/terminal/commands.hpp"

struct editline;
struct history;

namespace gcn::debug {

/// Reads commands from standard input. On a terminal it prompts, and has editing, completion and a history
/// that is kept in $XDG_STATE_HOME/gcnemu/history.
///
/// It uses libedit's own interface: the one that copies GNU readline would clash with a host that has that.
class LineEditor {
 public:
  using Completer = std::function<Completion(std::string_view line)>;

  explicit LineEditor(Completer completer);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor();

  bool is_interactive() const { return editor_ != nullptr; }
  /// Nothing at the end of input. Ctrl-C drops what was typed, and asks again.
  std::optional<std::string> read_line();

 private:
  unsigned char complete_word();

  Completer completer_;
  editline* editor_ = nullptr;
  history* history_ = nullptr;
  std::string history_path_;
};

}  // namespace gcn::debug
