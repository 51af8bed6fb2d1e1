#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "asm/source/file_lines.hpp"
#include "isa/support/diagnostic.hpp"

namespace gcn::as {

struct SourceLine {
  uint32_t file = 0;
  uint32_t line = 0;
};

// A place in the source, with the macro calls that led to it, in a form that outlives the line.
struct Location {
  uint32_t context = 0;
  uint32_t line = 0;  // 0: nowhere in particular.
  uint32_t saved_text = 0;
  uint16_t column = 0;
  uint16_t length = 0;
};

// Text that a macro call or a repetition produces.
struct Expansion {
  enum class Kind : uint8_t { macro, repetition };

  Kind kind;
  std::string_view name;  // In the line that starts it.
  SourceLine origin;      // Of the first line of the body.
  size_t condition_depth;
  // Fills the text, with whole lines, for the next round; false when there is none.
  std::function<bool(std::string& text)> next_round;
};

// The file being read, and the includes and expansions that are open in it.
class SourceStack {
 public:
  // `text` must outlive the stack.
  void push_text(std::string_view name, std::string_view text);
  // Lines are taken from `text`, and messages follow its line markers back to `source`.
  void push_preprocessed(std::string_view name, std::string_view source, std::string_view text);
  void push_file(const std::filesystem::path& path);
  void push(Expansion expansion);
  // Drops the rest of the current expansion, if there is one. Returns its condition depth.
  std::optional<size_t> leave_expansion();
  // Counts a file that was read some other way towards the limit on includes.
  void charge_for_file(size_t bytes);
  void stop() { stopped_ = true; }
  bool is_stopped() const { return stopped_; }

  bool next_line();
  // For blocks, which must end in the file or the expansion in which they began.
  bool next_line_here();
  // Followed in memory by '\n'.
  std::string_view line() const { return levels_.back().text; }

  SourceLine position() const { return levels_.back().position; }
  // What a debugger should show: the outermost macro call, if there is one.
  SourceLine user_position() const { return levels_.back().call.value_or(position()); }
  const std::string& file_name(uint32_t file) const { return files_[file].name; }
  size_t file_count() const { return files_.size(); }

  // `where` is part of the current line, or empty for its first word.
  Location locate(std::string_view where, bool will_be_shown = false);
  // For a line that has gone. It comes without the macro calls.
  Location locate(SourceLine line, unsigned column = 0);
  Diagnostic describe(const Location& location, Severity severity, std::string text);

 private:
  struct File {
    std::string name;
    std::optional<std::string_view> text;  // Known if it is in memory, or once a message needed it.
    std::string storage;
    std::vector<std::string_view> lines;
  };
  struct Level {
    std::unique_ptr<FileLines> file;
    Expansion expansion;
    std::string round;
    size_t round_offset = 0;
    SourceLine position;
    std::optional<SourceLine> call;
    std::string_view text;
    std::optional<uint32_t> context;
    uint32_t saved_text = 0;
    bool has_line_markers = false;
  };
  struct Context {
    uint32_t file;
    Location caller;
    std::string note;
  };

  void push_lines(std::string name, std::optional<std::string_view> text, std::unique_ptr<FileLines> lines);
  uint32_t file_number(std::string name, std::optional<std::string_view> text);
  void follow_line_marker(Level& level);
  bool is_expanding() const { return levels_.size() > 1; }
  void pop();
  bool next_expanded_line(Level& level);
  void charge(size_t lines, size_t bytes);
  uint32_t context_of(size_t depth);
  Location locate_in(size_t depth, std::string_view where, bool save_text);
  std::string_view text_of(const Location& location);
  Diagnostic describe_one(const Location& location, Severity severity, std::string text);

  std::deque<Level> levels_;
  std::deque<File> files_;
  std::map<std::string, uint32_t> file_numbers_;
  std::deque<Context> contexts_;
  std::string saved_texts_ = "\n";
  size_t open_files_ = 0;
  size_t expanded_lines_ = 0;
  size_t expanded_bytes_ = 0;
  bool stopped_ = false;
};

}  // namespace gcn::as
