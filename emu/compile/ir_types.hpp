// Sizes and layouts of LLVM types, by the rules of the amdgcn target.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gcn::emu::ir {

struct Field {
  /// The type as written.
  std::string_view spelling;
  uint64_t offset = 0;
};

struct Type {
  std::string_view spelling;
  /// With padding: the distance between the elements of an array.
  uint64_t size = 0;
  uint64_t alignment = 1;
  std::vector<Field> fields;
};

/// Points into the module's text.
class TypeTable {
 public:
  explicit TypeTable(std::span<const std::string_view> module_lines);

  /// The type that `text` starts with.
  Type parse(std::string_view text) const;

 private:
  Type parse_sequence(std::string_view text) const;
  Type parse_structure(std::string_view text) const;
  Type parse_named(std::string_view text) const;

  std::map<std::string, std::string_view> definitions_;
};

}  // namespace gcn::emu::ir
