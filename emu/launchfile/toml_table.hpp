// Typed access to a table of a launch file. Only the launch file's own sources include this.
#pragma once

#include <toml++/toml.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/support/error.hpp"

namespace gcn::emu {

/// Throws InputError, with the line, for bad syntax.
toml::table parse_toml(const std::string& text, const std::string& file_name);

/// Each getter leaves its variable alone if the key is absent. All throws InputError with the line.
class TomlTable {
 public:
  explicit TomlTable(const toml::table& table) : table_(table) {}

  [[noreturn]] static void fail(const toml::source_region& where, const std::string& text);
  static const toml::table& as_table(const toml::node& node, std::string_view what);
  /// A string as it is, and a number as text that gives it back.
  static std::string scalar_text(const toml::node& node, std::string_view key);

  /// Null if it is absent. This makes the key a known one.
  const toml::node* find(std::string_view key);

  void get(std::string_view key, bool& value);
  void get(std::string_view key, double& value);
  /// Calls `take` with the text of a single value. An InputError from it gets the line.
  template <class Take>
  void with(std::string_view key, Take take) {
    if (const toml::node* node = find(key)) take_text(*node, key, take);
  }
  /// The same for each element of a list. A single value counts as a list of one.
  template <class Take>
  void for_each(std::string_view key, Take take) {
    const toml::node* node = find(key);
    if (node == nullptr) return;
    if (!node->is_array()) return take_text(*node, key, take);
    for (const toml::node& element : *node->as_array()) take_text(element, key, take);
  }

  /// The keys that nothing has asked for, in the order of the file.
  std::vector<std::string> unknown_keys() const;
  void reject_unknown_keys() const;

 private:
  template <class Take>
  static void take_text(const toml::node& node, std::string_view key, Take& take) {
    const std::string text = scalar_text(node, key);
    try {
      take(text);
    } catch (const InputError& error) {
      fail(node.source(), std::string(key) + ": " + error.what());
    }
  }

  const toml::table& table_;
  std::vector<std::string> known_keys_;
};

}  // namespace gcn::emu
