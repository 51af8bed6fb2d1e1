#include "asm/macro/arguments.hpp"

#include <algorithm>

#include "asm/source/source_error.hpp"
#include "asm/syntax/scanner.hpp"

/*!include:re2c "asm/source/common.re" */

namespace gcn::as {
namespace {

enum class Piece { blanks, comma, open, close, binding_operator, quoted, other };

Piece scan_piece(const char*& cursor) {
  const char* marker = cursor;
  /*!re2c
    blank+                       { return Piece::blanks; }
    ","                          { return Piece::comma; }
    "("                          { return Piece::open; }
    ")"                          { return Piece::close; }
    [-+~/*.=|^&!<>]              { return Piece::binding_operator; }
    string                       { return Piece::quoted; }
    name_part+ | character       { return Piece::other; }
    *                            { return Piece::other; }
  */
}

}  // namespace

std::string_view MacroArguments::take_keyword() {
  const char* after = cursor_;
  const Head head = scan_head(after);
  if (head.kind != Head::Kind::assignment) return {};
  cursor_ = std::min(skip_blanks(after), end_);
  return head.name;
}

std::string MacroArguments::take_bracketed() {
  std::string text;
  const std::string_view opener(cursor_++, 1);
  for (; cursor_ < end_ && *cursor_ != '>'; ++cursor_) text += *cursor_ == '!' ? *++cursor_ : *cursor_;
  if (cursor_++ >= end_) fail(opener, "this '<' has no '>'");
  return text;
}

std::string MacroArguments::take_text() {
  std::string text;
  size_t depth = 0;
  for (Piece previous = Piece::other; cursor_ < end_;) {
    const char* after = cursor_;
    const Piece piece = scan_piece(after);
    const std::string_view spelling(cursor_, after - cursor_);
    if (depth == 0 && piece == Piece::comma) break;
    cursor_ = std::min(after, end_);
    if (depth == 0 && piece == Piece::blanks) {
      if (previous != Piece::binding_operator && scan_piece(after) != Piece::binding_operator) break;
      continue;
    }
    if (piece == Piece::open) ++depth;
    if (piece == Piece::close && depth > 0) --depth;
    text += piece == Piece::quoted ? spelling.substr(1, spelling.size() - 2) : spelling;
    previous = piece;
  }
  if (depth > 0) fail(rest(), "this macro argument lacks a ')'");
  return text;
}

MacroArgument MacroArguments::next(bool allow_keyword) {
  MacroArgument argument;
  if (allow_keyword && cursor_ < end_) argument.keyword = take_keyword();
  argument.onwards = rest();
  argument.text = alternate_ && rest().starts_with('<') ? take_bracketed() : take_text();
  argument.is_empty = argument.text.empty() && !argument.onwards.starts_with('"') && !argument.onwards.starts_with('<');
  if (alternate_ && argument.onwards.starts_with('%')) argument.text = std::to_string(alternate_(argument.onwards.substr(1)));
  cursor_ = std::min(skip_blanks(cursor_), end_);
  after_comma_ = rest().starts_with(',');
  if (after_comma_) cursor_ = std::min(skip_blanks(cursor_ + 1), end_);
  return argument;
}

}  // namespace gcn::as
