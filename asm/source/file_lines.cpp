#include "asm/source/file_lines.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "asm/source/comments.hpp"
#include "asm/source/limits.hpp"
#include "asm/source/source_error.hpp"
#include "isa/support/text.hpp"

namespace gcn::as {

bool FileLines::read_block() {
  constexpr size_t kBlockSize = 1 << 15;
  buffer_.erase(0, start_);
  start_ = 0;
  const size_t kept = buffer_.size();
  if (kept > kMaxLineBytes) give_up("a line is longer than the limit of {} MiB", kMaxLineBytes / kMiB);
  if (file_) {
    buffer_.resize(kept + kBlockSize);
    buffer_.resize(kept + file_->read(&buffer_[kept], kBlockSize));
  } else {
    buffer_ += unread_.substr(0, kBlockSize);
    unread_.remove_prefix(buffer_.size() - kept);
  }
  const bool has_more = buffer_.size() > kept;
  if (after_return_ || buffer_.find('\r', kept) != std::string::npos) unify_line_ends(kept);
  return has_more;
}

// CR LF and a lone CR both become LF.
void FileLines::unify_line_ends(size_t from) {
  size_t size = from;
  for (size_t at = from; at < buffer_.size(); ++at) {
    const char c = buffer_[at];
    if (c != '\n' || !after_return_) buffer_[size++] = c == '\r' ? '\n' : c;
    after_return_ = c == '\r';
  }
  buffer_.resize(size);
}

// `from` counts from the start of the line, which reading more may move.
char* FileLines::find_line_end(size_t from) {
  for (size_t searched = from;;) {
    const size_t available = buffer_.size() - start_;
    void* end = std::memchr(buffer_.data() + start_ + searched, '\n', available - searched);
    if (end != nullptr) return static_cast<char*>(end);
    searched = available;
    if (read_block()) continue;
    if (available == from) return nullptr;
    buffer_ += '\n';
  }
}

// Returns the length of the line, which grows if a comment joins the next ones to it.
size_t FileLines::blank_comments(size_t length) {
  for (size_t at = 0;;) {
    char* line = &buffer_[start_];
    size_t opener = 0;
    if (!in_comment_) {
      at = find_comment(line + at) - line;
      if (line[at] != '/' || line[at + 1] != '*') return length;
      opener = 2;
    }
    const size_t closer = std::string_view(line, length).find("*/", at + opener);
    in_comment_ = closer == std::string_view::npos;
    const size_t stop = in_comment_ ? length : closer + 2;
    std::fill(line + at, line + stop, ' ');
    at = stop;
    if (!in_comment_) continue;
    if (empty_lines_due_ == 0 && trim({line, length}).empty()) return length;
    const char* end = find_line_end(length + 1);
    if (end == nullptr) return length;
    buffer_[start_ + length] = ' ';
    length = end - &buffer_[start_];
    ++empty_lines_due_;
  }
}

bool FileLines::next(std::string_view& line) {
  if (empty_lines_due_ > 0) {
    --empty_lines_due_;
    line = std::string_view(&buffer_[start_ - 1], 1).substr(0, 0);
    return true;
  }
  const char* end = find_line_end(0);
  if (end == nullptr) {
    if (in_comment_) give_up("the file ends inside a comment: '*/' is missing");
    return false;
  }
  if (std::exchange(at_first_line_, false)) {
    if (buffer_.find('\0') < buffer_.find('\n')) give_up("this is not a text file in UTF-8 or ASCII");
    if (buffer_.starts_with(kByteOrderMark)) start_ = kByteOrderMark.size();
  }

  size_t length = end - &buffer_[start_];
  line = {&buffer_[start_], length};
  if (in_comment_ || (line.find('*') != std::string_view::npos && !trim(line).starts_with('#'))) {
    length = blank_comments(length);
    line = {&buffer_[start_], length};
  }
  start_ += length + 1;
  return true;
}

}  // namespace gcn::as
