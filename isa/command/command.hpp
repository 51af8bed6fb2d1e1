// A program's command line as a table. Parsing, --help, man pages and shell completion all read it.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "isa/support/number.hpp"

namespace gcn {

struct Option {
  /// "--mcpu", "-o,--output", or for a positional argument a name with no dash.
  std::string names;
  /// What the value is called in the help. Empty for a flag. Names that hold FILE or DIR complete as paths.
  std::string value;
  std::string help;
  /// Called once per use, with "" for a flag. It throws InputError for a bad value.
  std::function<void(const std::string&)> take;
  bool repeats = false;
  bool required = false;
  /// Offered by shell completion.
  std::vector<std::string> suggestions;

  bool is_positional() const { return !names.starts_with('-'); }
};

// Ready-made `take` functions. Their variable must live until the command has run.
using Take = std::function<void(const std::string&)>;
inline Take set_flag(bool& flag) {
  return [&flag](const std::string&) { flag = true; };
}
template <class Text>
Take set_text(Text& variable) {
  return [&variable](const std::string& text) { variable = text; };
}
inline Take add_text(std::vector<std::string>& list) {
  return [&list](const std::string& text) { list.push_back(text); };
}
template <class Number>
Take set_number(Number& variable, uint64_t least = 0, uint64_t most = UINT32_MAX) {
  return [=, &variable](const std::string& text) { variable = parse_unsigned(text, least, most); };
}

struct Command {
  std::string name;
  /// One line.
  std::string summary;
  /// Further paragraphs for --help and the man page. Lines that start with a space stay as they are.
  std::string details;
  /// Whole command lines.
  std::vector<std::string> examples;
  std::vector<Option> options;
  std::vector<Command> verbs;
  /// Gives the exit status. A command with verbs has none.
  std::function<int()> run;
};

/// `--mcpu T`, which also answers to `-mcpu=T`. `take` gets only the names of real targets.
Option target_option(Take take);

/// All of `main`. Wrong usage, an InputError and a failure to write standard output give a message and
/// status 2. It also answers --help, --version, and `--describe man|bash|zsh`, which the build uses.
int run_command_line(const Command& program, int argc, char** argv);

}  // namespace gcn
