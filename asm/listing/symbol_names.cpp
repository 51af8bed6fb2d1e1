#include "asm/listing/symbol_names.hpp"

#include <elf.h>

#include <algorithm>
#include <cctype>
#include <unordered_map>

#include "asm/syntax/scanner.hpp"

namespace gcn::listing {
namespace {

int token_kind(const std::string& line) {
  const char* cursor = line.c_str();
  return as::scan_token(cursor).kind;
}

bool needs_quotes(const std::string& name) {
  static const int plain_name = token_kind("name\n");
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) || c == '_' || c == '.' || c == '$'; };
  const auto is_digit_at = [&](size_t index) { return name[index] >= '0' && name[index] <= '9'; };
  return name.empty() || !std::all_of(name.begin(), name.end(), is_plain) || is_digit_at(name[0] == '.') ||
         token_kind(name + '\n') != plain_name || name == "off";
}

}  // namespace

std::string spelled(std::string_view name) {
  std::string text(name == "." ? "_" : name);
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; }, '_');
  return needs_quotes(text) ? '"' + text + '"' : text;
}

std::vector<std::string> source_names(std::span<const isa::ElfSymbol> symbols) {
  std::vector<std::string> names(symbols.size());
  std::unordered_map<std::string, unsigned> uses;
  for (const bool local : {false, true}) {
    for (size_t index = 0; index < symbols.size(); ++index) {
      const isa::ElfSymbol& symbol = symbols[index];
      if ((symbol.binding == STB_LOCAL) != local || symbol.name.empty()) continue;
      if (symbol.type == STT_FILE || symbol.type == STT_SECTION) continue;
      std::string& name = names[index] = spelled(symbol.name);
      if (symbol.is_duplicate) continue;
      for (unsigned& count = uses[name]; count++ != 0;) {
        name = spelled(symbol.name + '.' + std::to_string(count));
        if (uses.emplace(name, 1).second) break;
      }
    }
  }
  return names;
}

std::string unused_label_prefix(std::span<const isa::ElfSymbol> symbols) {
  std::string prefix = ".L";
  for (const isa::ElfSymbol& symbol : symbols) {
    while (symbol.name.starts_with(prefix)) prefix += symbol.name[prefix.size()] == 'x' ? 'y' : 'x';
  }
  return prefix;
}

}  // namespace gcn::listing
