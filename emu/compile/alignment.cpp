#include "emu/compile/alignment.hpp"

#include <map>
#include <set>
#include <tuple>

#include "emu/compile/ir_text.hpp"
#include "emu/compile/ir_types.hpp"

namespace gcn::emu {
namespace {

// The IR has no unsigned types, so uint4 comes out as int4.
std::string opencl_type_name(std::string_view type) {
  if (type.starts_with('<')) {
    return opencl_type_name(ir::after(type, " x ")) + std::to_string(ir::number_after(type, "<"));
  }
  static const std::map<std::string, std::string> kNames{
      {"i8", "char"}, {"i16", "short"}, {"i32", "int"}, {"i64", "long"}, {"ptr", "pointer"}};
  const std::string name = ir::leading_name(type);
  return kNames.contains(name) ? kNames.at(name) : name;
}

// From the accessed type on; empty for other instructions.
std::string_view access_operands(std::string_view line) {
  std::string_view rest = line.starts_with("store ") ? ir::after(line, " ") : ir::after(line, " = load ");
  for (const std::string_view qualifier : {"atomic ", "volatile "}) {
    if (rest.starts_with(qualifier)) rest.remove_prefix(qualifier.size());
  }
  return rest;
}

}  // namespace

std::vector<AlignmentPromise> find_alignment_promises(std::string_view ir) {
  const std::vector<std::string_view> lines = ir::lines_of(ir);
  const ir::TypeTable types(lines);
  std::map<uint64_t, std::string_view> nodes;
  for (const std::string_view line : lines) {
    if (line.find(" !DI") != std::string_view::npos && line.starts_with('!')) {
      nodes[ir::number_after(line, "!")] = line;
    }
  }

  std::vector<AlignmentPromise> promises;
  std::set<std::tuple<uint64_t, uint64_t, bool, std::string_view>> seen;
  for (const std::string_view line : lines) {
    const std::string_view access = access_operands(line);
    const uint64_t alignment = ir::number_after(access, ", align ");
    const uint64_t place = ir::number_after(access, "!dbg !");
    if (alignment <= 1 || place == 0 || access.find(", ptr addrspace(5) ") != std::string_view::npos)
      continue;
    const ir::Type type = types.parse(access);
    const bool is_store = line.starts_with("store ");
    if (!seen.emplace(place, alignment, is_store, type.spelling).second) continue;

    const std::string_view location = nodes[place];
    const std::string_view scope = nodes[ir::number_after(location, "scope: !")];
    promises.push_back({
        .file = ir::leading_name(ir::after(nodes[ir::number_after(scope, "file: !")], "filename: ")),
        .line = static_cast<uint32_t>(ir::number_after(location, "line: ")),
        .column = static_cast<uint32_t>(ir::number_after(location, "column: ")),
        .alignment = static_cast<uint32_t>(alignment),
        .size = static_cast<uint32_t>(type.size),
        .is_store = is_store,
        .type = opencl_type_name(type.spelling),
    });
  }
  return promises;
}

}  // namespace gcn::emu
