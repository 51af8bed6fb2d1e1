#include "emu/compile/compiler.hpp"

namespace gcn::emu {
namespace {

bool separates_options(char c) { return std::string_view(" \t\n\v\f\r").find(c) != std::string_view::npos; }

bool starts_with_escape(std::string_view text) {
  return text.size() >= 2 && text[0] == '\\' && (text[1] == '"' || separates_options(text[1]));
}

/// Where the quote that `text` starts with is closed, or npos.
size_t closing_quote(std::string_view text) {
  for (size_t at = 1; at < text.size(); at += starts_with_escape(text.substr(at)) ? 2 : 1) {
    if (text[at] == text[0]) return at;
  }
  return std::string_view::npos;
}

/// Moves the next piece of a word from `text` to `word`.
void take_piece(std::string_view& text, std::string& word) {
  const bool may_quote = text[0] == '"' || (text[0] == '\'' && word.empty());
  if (const size_t end = may_quote ? closing_quote(text) : std::string_view::npos;
      end != std::string_view::npos) {
    for (size_t at = 1; at < end; ++at) word += text[starts_with_escape(text.substr(at)) ? ++at : at];
    text.remove_prefix(end + 1);
    return;
  }
  if (starts_with_escape(text)) text.remove_prefix(1);
  const size_t length = text.starts_with("' '") || text.starts_with("'\"'") ? 3 : 1;
  word += text.substr(0, length);
  text.remove_prefix(length);
}

}  // namespace

std::vector<std::string> split_options(std::string_view text) {
  std::vector<std::string> words;
  while (!text.empty()) {
    if (separates_options(text[0])) {
      text.remove_prefix(1);
      continue;
    }
    std::string& word = words.emplace_back();
    while (!text.empty() && !separates_options(text[0])) take_piece(text, word);
  }
  return words;
}

}  // namespace gcn::emu
