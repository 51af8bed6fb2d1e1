#pragma once

#include <string>
#include <string_view>

namespace gcn::as {

struct MacroArgument {
  std::string_view keyword;  // The `a` of `a=1`.
  std::string text;          // Strings have lost their quotes.
  std::string_view onwards;  // As written, up to the end of the statement: a `vararg` takes this.
};

// Splits by LLVM's rule: at commas, and at blanks that are not beside an operator, outside parentheses.
class MacroArguments {
 public:
  // `text` is the rest of a statement, in its line. In `.altmacro` mode, `<...>` is a string too.
  explicit MacroArguments(std::string_view text, bool alternate = false)
      : cursor_(text.data()), end_(text.data() + text.size()), alternate_(alternate) {}

  bool at_end() const { return cursor_ >= end_ && !after_comma_; }
  MacroArgument next(bool allow_keyword);
  std::string_view rest() const { return {cursor_, static_cast<size_t>(end_ - cursor_)}; }

 private:
  std::string_view take_keyword();
  std::string take_bracketed();
  std::string take_text();

  const char* cursor_;
  const char* end_;
  bool alternate_;
  bool after_comma_ = false;
};

}  // namespace gcn::as
