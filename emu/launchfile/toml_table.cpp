#include "emu/launchfile/toml_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/support/diagnosed_error.hpp"
#include "isa/support/file.hpp"
#include "isa/support/text.hpp"

namespace gcn::emu {
namespace {

/// toml++ limits the nesting of brackets, but recurses once for each part of a dotted key.
void refuse_deep_keys(std::string_view text, const std::string& file_name) {
  constexpr size_t kMostKeyParts = 100;
  unsigned number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    size_t dots = 0;
    char quote = 0;
    for (size_t at = 0; at < line.size(); ++at) {
      const char letter = line[at];
      if (quote != 0) {
        if (letter == quote) quote = 0;
        if (letter == '\\' && quote == '"') ++at;
        continue;
      }
      if (letter == '#') break;
      if (letter == '"' || letter == '\'') quote = letter;
      if (letter == ',') dots = 0;
      if (letter == '.' && ++dots == kMostKeyParts &&
          line.find_first_of("=]", at) != std::string_view::npos) {
        throw DiagnosedError({.file = file_name,
                              .line = number,
                              .text = fmt::format("a key may have up to {} parts", kMostKeyParts)});
      }
    }
  }
}

}  // namespace

toml::table parse_toml(const std::string& text, const std::string& file_name) {
  refuse_deep_keys(text, file_name);
  try {
    return toml::parse(text, std::string_view(file_name));
  } catch (const toml::parse_error& error) {
    TomlTable::fail(error.source(), std::string(error.description()));
  }
}

void TomlTable::fail(const toml::source_region& where, const std::string& text) {
  Diagnostic diagnostic{.line = where.begin.line, .column = where.begin.column, .text = text};
  if (where.path) diagnostic.file = *where.path;
  if (std::filesystem::is_regular_file(diagnostic.file)) {
    const std::string source = read_text(diagnostic.file);
    const std::vector<std::string_view> lines = split(source, '\n');
    if (diagnostic.line - 1 < lines.size()) diagnostic.source_line = lines[diagnostic.line - 1];
  }
  throw DiagnosedError(std::move(diagnostic));
}

const toml::table& TomlTable::as_table(const toml::node& node, std::string_view what) {
  if (!node.is_table()) fail(node.source(), fmt::format("{} must be a table", what));
  return *node.as_table();
}

std::string TomlTable::scalar_text(const toml::node& node, std::string_view key) {
  if (node.is_string()) return node.as_string()->get();
  if (node.is_integer()) return std::to_string(node.as_integer()->get());
  if (node.is_floating_point()) return fmt::format("{}", node.as_floating_point()->get());
  fail(node.source(), fmt::format("{}: a string or a number must stand here", key));
}

const toml::node* TomlTable::find(std::string_view key) {
  known_keys_.emplace_back(key);
  return table_.get(key);
}

void TomlTable::get(std::string_view key, bool& value) {
  const toml::node* node = find(key);
  if (node != nullptr && !node->is_boolean())
    fail(node->source(), fmt::format("{} must be true or false", key));
  if (node != nullptr) value = node->as_boolean()->get();
}

void TomlTable::get(std::string_view key, double& value) {
  const toml::node* node = find(key);
  if (node != nullptr && !node->is_number()) fail(node->source(), fmt::format("{} must be a number", key));
  if (node != nullptr) value = node->value_or(value);
}

std::vector<std::string> TomlTable::unknown_keys() const {
  std::vector<std::string> keys;
  for (const auto& [key, node] : table_) {
    if (std::count(known_keys_.begin(), known_keys_.end(), key.str()) == 0) keys.emplace_back(key.str());
  }
  std::sort(keys.begin(), keys.end(), [&](const std::string& a, const std::string& b) {
    return table_.get(a)->source().begin < table_.get(b)->source().begin;
  });
  return keys;
}

void TomlTable::reject_unknown_keys() const {
  const std::vector<std::string> keys = unknown_keys();
  if (keys.empty()) return;
  std::string hint = did_you_mean(keys.front(), known_keys_);
  if (hint.empty()) hint = fmt::format("; this table takes {}", fmt::join(known_keys_, ", "));
  fail(table_.find(keys.front())->first.source(), fmt::format("unknown key '{}'{}", keys.front(), hint));
}

}  // namespace gcn::emu
