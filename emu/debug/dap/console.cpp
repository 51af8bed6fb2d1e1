#include "emu/debug/dap/console.hpp"

#include <algorithm>

#include "emu/debug/terminal/commands.hpp"
#include "isa/support/text.hpp"

namespace gcn::debug::dap {
namespace {

/// The protocol counts columns in UTF-16 units. This is how many a byte of UTF-8 starts.
size_t utf16_units(char byte) {
  if ((byte & 0xc0) == 0x80) return 0;
  return (byte & 0xf0) == 0xf0 ? 2 : 1;
}

size_t columns_in(std::string_view text) {
  size_t columns = 0;
  for (const char byte : text) columns += utf16_units(byte);
  return columns;
}

std::string first_columns(const std::string& text, size_t columns) {
  size_t end = 0;
  for (; end < text.size() && utf16_units(text[end]) <= columns; ++end) columns -= utf16_units(text[end]);
  return text.substr(0, end);
}

}  // namespace

bool Console::is_command(const std::string& line, const Focus& focus) try {
  context_.session.read(line, focus);
  return false;
} catch (const InputError&) {
  const std::string text = to_lower(trim(line));
  const std::string word = text.substr(0, text.find_first_of(" \t/"));
  // A lone `n` or `c` is more likely a variable that is out of scope than a wish to move.
  if (text.size() == 1) return false;
  for (const CommandGroup& group : command_groups()) {
    for (const TerminalCommand& command : group.commands) {
      if (std::ranges::count(split(command.names, ' '), word) != 0) return true;
    }
  }
  return false;
}

std::string Console::run(const std::string& line) {
  context_.output.clear();
  context_.scripts_read = 0;
  context_.pending = {line};
  while (!context_.pending.empty() && context_.session.release() == Session::Release::none) {
    const std::string next = std::move(context_.pending.back());
    context_.pending.pop_back();
    execute(context_, next);
  }
  return context_.output.substr(0, context_.output.find_last_not_of('\n') + 1);
}

Json Console::completions(const Json& arguments, unsigned first_column) {
  const std::string typed =
      first_columns(text_member(arguments, "text"), count_member(arguments, "column") - first_column);
  Json targets = Json::array();
  for (const std::string& line : {typed, "print " + typed}) {
    const Completion completion = complete(context_, line);
    const size_t length = columns_in(line.substr(completion.word_begin));
    for (const std::string& word : completion.candidates)
      targets.push_back(
          {{"label", word}, {"start", columns_in(typed) - length + first_column}, {"length", length}});
    if (!targets.empty() && length != columns_in(typed)) break;
  }
  return {{"targets", targets}};
}

}  // namespace gcn::debug::dap
