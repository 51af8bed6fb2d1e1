#include "emu/compile/pointees.hpp"

#include <algorithm>
#include <map>

#include "emu/compile/ir_text.hpp"
#include "emu/compile/ir_types.hpp"

namespace gcn::emu {
namespace {

constexpr uint64_t kLargestLayout = 1 << 16;

std::string layout_of(const ir::TypeTable& types, std::string_view spelling) {
  const ir::Type type = types.parse(spelling);
  std::string layout;
  // Where an alignment was asked for, clang fills the gap with an array of bytes.
  if (spelling.starts_with("%union.") ||
      (spelling.starts_with('[') && ir::after(spelling, " x ").starts_with("i8]"))) {
    layout.assign(type.size, NamedPointee::kEither);
  } else if (spelling.starts_with('[') || (spelling.starts_with('<') && !spelling.starts_with("<{"))) {
    const std::string element = layout_of(types, ir::after(spelling, " x "));
    while (!element.empty() &&
           layout.size() < element.size() * ir::number_after(spelling, spelling.substr(0, 1))) {
      layout += element;
    }
  } else if (type.fields.empty()) {
    layout.assign(type.size, NamedPointee::kValue);
  } else {
    for (const ir::Field& field : type.fields) {
      layout.resize(field.offset, NamedPointee::kPadding);
      layout += layout_of(types, field.spelling);
    }
  }
  layout.resize(type.size, NamedPointee::kPadding);
  return layout;
}

/// `base` is as clang gives it: "struct node*", "Node*" or "float __attribute__((ext_vector_type(4)))*".
NamedPointee describe_pointee(const ir::TypeTable& types, std::string name, std::string_view base) {
  const bool is_tagged = base.starts_with("struct ");
  const std::string word = ir::leading_name(is_tagged ? ir::after(base, " ") : base);
  const std::string structure = "%struct." + word;
  const uint64_t size = types.parse(structure).size;
  if (size != 0)
    return {std::move(name), word + '*', size <= kLargestLayout ? layout_of(types, structure) : ""};
  const uint64_t components = ir::number_after(base, "ext_vector_type(");
  return {std::move(name), word + (components != 0 ? std::to_string(components) : "") + '*', ""};
}

/// Of a node such as `!{!"float*", !"int"}`.
std::vector<std::string> strings_in(std::string_view node) {
  std::vector<std::string> strings;
  for (size_t at = 0; (at = node.find("!\"", at)) != std::string_view::npos;)
    strings.push_back(ir::leading_name(node.substr(++at)));
  return strings;
}

}  // namespace

void find_pointees(std::string_view ir, ProgramFacts& facts) {
  const std::vector<std::string_view> lines = ir::lines_of(ir);
  const ir::TypeTable types(lines);
  std::map<uint64_t, std::string_view> nodes;
  for (const std::string_view line : lines) {
    if (line.starts_with('!') && ir::after(line, " = ").starts_with("!{!\""))
      nodes[ir::number_after(line, "!")] = line;
  }
  for (const std::string_view line : lines) {
    if (!line.starts_with("define ") || line.find("!kernel_arg_base_type") == std::string_view::npos)
      continue;
    const std::vector<std::string> names = strings_in(nodes[ir::number_after(line, "!kernel_arg_type !")]);
    const std::vector<std::string> bases =
        strings_in(nodes[ir::number_after(line, "!kernel_arg_base_type !")]);
    for (size_t index = 0; index < std::min(names.size(), bases.size()); ++index) {
      if (!names[index].ends_with('*') || facts.find_pointee(names[index]) != nullptr) continue;
      NamedPointee pointee = describe_pointee(types, names[index], bases[index]);
      if (pointee.base != pointee.name || !pointee.layout.empty())
        facts.pointees.push_back(std::move(pointee));
    }
  }
}

}  // namespace gcn::emu
