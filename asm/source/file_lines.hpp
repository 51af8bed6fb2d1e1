#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "isa/support/file.hpp"

namespace gcn::as {

// The lines of a source, read a block at a time. A line lasts until the next is read, and is followed
// in memory by '\n'. Block comments become spaces; a statement that one splits arrives as one line,
// followed by empty ones, so that line numbers hold.
class FileLines {
 public:
  explicit FileLines(const std::filesystem::path& path) : file_(std::in_place, path) {}
  explicit FileLines(std::string_view text) : unread_(text) {}

  bool next(std::string_view& line);

 private:
  char* find_line_end(size_t from);
  bool read_block();
  void unify_line_ends(size_t from);
  size_t blank_comments(size_t length);

  std::optional<InputFile> file_;
  std::string_view unread_;
  std::string buffer_;
  size_t start_ = 0;
  size_t empty_lines_due_ = 0;
  bool at_first_line_ = true;
  bool after_return_ = false;
  bool in_comment_ = false;
};

}  // namespace gcn::as
