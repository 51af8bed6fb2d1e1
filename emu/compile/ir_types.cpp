#include "emu/compile/ir_types.hpp"

#include <algorithm>
#include <bit>

#include "emu/compile/ir_text.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::emu::ir {
namespace {

// `text` up to where `rest`, which lies in it, begins; and `extra` characters more.
std::string_view up_to(std::string_view text, std::string_view rest, size_t extra) {
  return text.substr(0, rest.data() - text.data() + extra);
}

Type parse_scalar(std::string_view text) {
  const std::string name = leading_name(text);
  size_t length = name.size();
  uint64_t bits = name == "double" ? 64 : name == "float" ? 32 : name == "half" || name == "bfloat" ? 16 : 0;
  if (name.starts_with('i')) bits = number_after(name, "i");
  if (name == "ptr") bits = 64;
  if (text.starts_with("ptr addrspace(")) {
    const uint64_t space = number_after(text, "(");
    if (space != 1 && space != 4) bits = 32;
    length = text.find(')') + 1;
  }
  const uint64_t size = std::bit_ceil((bits + 7) / 8);
  return {text.substr(0, length), size, std::min<uint64_t>(size, 8)};
}

}  // namespace

TypeTable::TypeTable(std::span<const std::string_view> module_lines) {
  for (const std::string_view line : module_lines) {
    if (line.starts_with("define ")) break;
    if (line.starts_with('%')) definitions_[leading_name(line.substr(1))] = after(line, " = type ");
  }
}

Type TypeTable::parse(std::string_view text) const {
  if (text.starts_with('{') || text.starts_with("<{")) return parse_structure(text);
  if (text.starts_with('[') || text.starts_with('<')) return parse_sequence(text);
  return text.starts_with('%') ? parse_named(text) : parse_scalar(text);
}

// [4 x float] or <4 x float>
Type TypeTable::parse_sequence(std::string_view text) const {
  const Type element = parse(after(text, " x "));
  Type type{up_to(text, element.spelling, element.spelling.size() + 1),
            number_after(text, text.substr(0, 1)) * element.size, element.alignment};
  if (text.starts_with('<')) type.alignment = type.size = std::bit_ceil(type.size);
  return type;
}

// { i8, float }, or <{ i8, float }> with no padding
Type TypeTable::parse_structure(std::string_view text) const {
  const bool packed = text.starts_with('<');
  Type type;
  std::string_view rest = after(text, "{");
  while (rest.starts_with(' ') ? !rest.starts_with(" }") : rest.starts_with(',')) {
    const Type field = parse(after(rest, " "));
    const uint64_t alignment = packed ? 1 : field.alignment;
    type.fields.push_back({field.spelling, round_up(type.size, alignment)});
    type.size = type.fields.back().offset + field.size;
    type.alignment = std::max(type.alignment, alignment);
    rest = after(rest, " ").substr(field.spelling.size());
  }
  type.size = round_up(type.size, type.alignment);
  type.spelling = up_to(text, after(rest, "}"), packed ? 1 : 0);
  return type;
}

Type TypeTable::parse_named(std::string_view text) const {
  const std::string name = leading_name(text.substr(1));
  const auto definition = definitions_.find(name);
  Type type = definition != definitions_.end() ? parse(definition->second) : Type{};
  type.spelling = text.substr(0, text.starts_with("%\"") ? text.find('"', 2) + 1 : name.size() + 1);
  return type;
}

}  // namespace gcn::emu::ir
