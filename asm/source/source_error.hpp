#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace gcn::as {

// Abandons a statement. It never leaves the assembler, which reports it and reads on.
struct SourceError {
  std::string_view where;  // Part of the current line, or empty for the statement as a whole.
  std::string text;
  bool is_fatal = false;  // A limit was reached: there is no point in reading on.
};

template <typename... Arguments>
[[noreturn]] void fail(std::string_view where, fmt::format_string<Arguments...> format,
                       Arguments&&... arguments) {
  throw SourceError{where, fmt::format(format, std::forward<Arguments>(arguments)...)};
}

template <typename... Arguments>
[[noreturn]] void give_up(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw SourceError{{}, fmt::format(format, std::forward<Arguments>(arguments)...), true};
}

}  // namespace gcn::as
