#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "asm/macro/arguments.hpp"
#include "asm/macro/body.hpp"
#include "asm/source/source_stack.hpp"

namespace gcn::as {

struct MacroParameters {
  std::vector<std::string> names;
  std::vector<std::string> defaults;
  std::vector<bool> required;
  bool last_takes_rest = false;

  // Reads `a, b=1, c:req, d:vararg`.
  static MacroParameters parse(std::string_view text);

  // One text per parameter, from the arguments of a call.
  std::vector<std::string> bind(std::string_view macro, std::string_view arguments,
                                const AlternateMode& alternate) const;
};

struct Macro {
  MacroParameters parameters;
  MacroBody body;
  SourceLine origin;
  size_t calls = 0;
};

struct Macros {
  std::map<std::string, Macro, std::less<>> by_name;
  size_t total_calls = 0;
  bool alternate = false;
};

struct Block {
  std::string text;
  SourceLine origin;
};

struct BlockSyntax {
  std::span<const std::string_view> openers;
  std::span<const std::string_view> closers;
  // Adds a line to the block's text, with its '\n'. Null keeps it as it is.
  void (*append)(std::string_view line, std::string& text) = nullptr;
};

// The lines up to the one that starts with a closer, if there is one. Blocks may nest.
std::optional<Block> read_block(SourceStack& sources, const BlockSyntax& syntax);

}  // namespace gcn::as
