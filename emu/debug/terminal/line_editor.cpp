#include "emu/debug/terminal/line_editor.hpp"

#include <histedit.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>

#include <fmt/format.h>

#include "emu/compile/toolchain.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"
#include "isa/support/text.hpp"

namespace gcn::debug {
namespace {

/// Empty if there is nowhere to keep it.
std::string history_file() {
  std::filesystem::path folder = emu::environment_variable("XDG_STATE_HOME");
  if (const std::filesystem::path home = emu::environment_variable("HOME"); folder.empty() && !home.empty())
    folder = home / ".local/state";
  if (folder.empty()) return {};
  std::error_code ignored;
  std::filesystem::create_directories(folder / "gcnemu", ignored);
  return folder / "gcnemu/history";
}

/// Byte by byte, so that an application keeps the input that follows.
std::optional<std::string> read_plain_line() {
  constexpr size_t kLongestLine = size_t{1} << 20;
  std::string line;
  char next = 0;
  while (TEMP_FAILURE_RETRY(read(STDIN_FILENO, &next, 1)) == 1 && next != '\n') {
    line += next;
    if (line.size() > kLongestLine) throw InputError("a command is longer than 1 MiB");
  }
  if (line.empty() && next != '\n') return std::nullopt;
  return line.starts_with(kByteOrderMark) ? line.substr(kByteOrderMark.size()) : line;
}

}  // namespace

LineEditor::LineEditor(Completer completer) : completer_(std::move(completer)) {
  constexpr int kLinesKept = 1000;
  if (isatty(STDIN_FILENO) == 0) return;
  HistEvent event;
  history_ = history_init();
  history_path_ = history_file();
  ::history(history_, &event, H_SETSIZE, kLinesKept);
  ::history(history_, &event, H_SETUNIQUE, 1);
  ::history(history_, &event, H_LOAD, history_path_.c_str());

  // Where results go to a file, the user must still see what they type.
  editor_ = el_init("gcnemu", stdin, isatty(STDOUT_FILENO) != 0 ? stdout : stderr, stderr);
  el_set(editor_, EL_CLIENTDATA, this);
  el_set(editor_, EL_PROMPT, +[](EditLine*) { return "(gcn) "; });
  el_set(editor_, EL_EDITOR, "emacs");
  el_set(editor_, EL_SIGNAL, 1);
  el_set(editor_, EL_HIST, ::history, history_);
  el_set(
      editor_, EL_ADDFN, "complete", "Complete the word", +[](EditLine* editor, int) {
        void* self = nullptr;
        el_get(editor, EL_CLIENTDATA, &self);
        return static_cast<LineEditor*>(self)->complete_word();
      });
  el_set(editor_, EL_BIND, "^I", "complete", nullptr);
  el_set(editor_, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor_, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_source(editor_, nullptr);
}

LineEditor::~LineEditor() {
  if (editor_ == nullptr) return;
  el_end(editor_);
  history_end(history_);
}

std::optional<std::string> LineEditor::read_line() {
  if (editor_ == nullptr) return read_plain_line();
  for (;;) {
    int count = 0;
    errno = 0;
    const char* typed = el_gets(editor_, &count);
    const bool was_interrupted = errno == EINTR;
    if (typed == nullptr) {
      std::fputs("\n", stderr);
      if (was_interrupted) continue;
      return std::nullopt;
    }
    std::string line(trim(typed));
    if (!line.empty()) {
      HistEvent event;
      ::history(history_, &event, H_ENTER, line.c_str());
      ::history(history_, &event, H_SAVE, history_path_.c_str());
    }
    return line;
  }
}

unsigned char LineEditor::complete_word() {
  const LineInfo* info = el_line(editor_);
  const std::string line(info->buffer, info->cursor);
  const auto [word_begin, candidates] = completer_(line);
  if (candidates.empty()) return CC_ERROR;
  // They are sorted, so what the first and the last share, all do.
  const std::string& first = candidates.front();
  std::string shared(first.begin(), std::ranges::mismatch(first, candidates.back()).in1);
  if (candidates.size() == 1 && !first.empty() && line.find(' ') == std::string::npos) shared += ' ';
  const std::string addition = shared.substr(line.size() - word_begin);
  if (!addition.empty() || candidates.size() == 1) {
    el_insertstr(editor_, addition.c_str());
    return CC_REFRESH;
  }
  fmt::print(stderr, "\n{}\n", fmt::join(candidates, "  "));
  return CC_REDISPLAY;
}

}  // namespace gcn::debug
