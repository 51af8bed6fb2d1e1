#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace gcn::as {

struct MacroArgument {
  std::string_view keyword;  // The `a` of `a=1`.
  std::string text;          // Strings have lost their quotes.
  bool is_empty = false;     // As `""` is not.
  std::string_view onwards;  // As written, up to the end of the statement: a `vararg` takes this.
};

// Set in `.altmacro` mode, where it gives the value of the expression in `%expression`.
using AlternateMode = std::function<int64_t(std::string_view expression)>;

// Splits by LLVM's rule: at commas, and at blanks that are not beside an operator, outside parentheses.
class MacroArguments {
 public:
  // `text` is the rest of a statement, in its line. In `.altmacro` mode, `<...>` is a string too.
  explicit MacroArguments(std::string_view text, AlternateMode alternate = nullptr)
      : cursor_(text.data()), end_(text.data() + text.size()), alternate_(std::move(alternate)) {}

  bool at_end() const { return cursor_ >= end_ && !after_comma_; }
  MacroArgument next(bool allow_keyword);
  std::string_view rest() const { return {cursor_, static_cast<size_t>(end_ - cursor_)}; }

 private:
  std::string_view take_keyword();
  std::string take_bracketed();
  std::string take_text();

  const char* cursor_;
  const char* end_;
  AlternateMode alternate_;
  bool after_comma_ = false;
};

}  // namespace gcn::as
