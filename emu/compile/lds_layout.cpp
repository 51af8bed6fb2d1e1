#include "emu/compile/lds_layout.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <tuple>

#include "emu/compile/ir_text.hpp"
#include "emu/compile/ir_types.hpp"

namespace gcn::emu {
namespace {

constexpr std::string_view kLdsGlobal = " addrspace(3) global ";
// Holds the variables that functions other than kernels name.
constexpr const char* kModuleStructure = "llvm.amdgcn.module.lds";

struct LdsGlobal {
  std::string name;
  ir::Type type;
  uint64_t alignment = 1;
  /// Known once the pass has run.
  uint64_t address = 0;
};

struct IrFunction {
  bool is_kernel = false;
  std::set<std::string> mentions;
};

// The pass raises alignments so that the widest LDS instructions apply.
uint64_t raised_alignment(std::string_view line, const ir::Type& type) {
  return std::max(
      {ir::number_after(line, ", align "), uint64_t{1}, std::min<uint64_t>(std::bit_ceil(type.size), 16)});
}

class LdsModule {
 public:
  explicit LdsModule(std::string_view text) {
    const std::vector<std::string_view> lines = ir::lines_of(text);
    const ir::TypeTable types(lines);
    IrFunction* current = nullptr;
    for (const std::string_view line : lines) {
      if (line.starts_with('@') && line.find(kLdsGlobal) != std::string_view::npos) {
        add_global(line, types, text);
      } else if (line.starts_with("define ")) {
        current = &functions[ir::leading_name(ir::after(line, "@"))];
        current->is_kernel = line.find(" amdgpu_kernel ") != std::string_view::npos;
      } else if (line == "}") {
        current = nullptr;
      } else if (current != nullptr && !line.starts_with("#dbg")) {
        for (auto rest = ir::after(line, "@"); !rest.empty(); rest = ir::after(rest, "@")) {
          current->mentions.insert(ir::leading_name(rest));
        }
      }
    }
  }

  // The globals and functions that `name` names, itself or through calls.
  void add_reachable(const std::string& name, std::set<std::string>& reached) const {
    const auto function = functions.find(name);
    if (!reached.insert(name).second || function == functions.end()) return;
    for (const std::string& mention : function->second.mentions) add_reachable(mention, reached);
  }

  std::map<std::string, LdsGlobal> globals;
  std::map<std::string, IrFunction> functions;

 private:
  void add_global(std::string_view line, const ir::TypeTable& types, std::string_view text) {
    LdsGlobal global{ir::leading_name(line.substr(1)), types.parse(ir::after(line, kLdsGlobal))};
    global.alignment = raised_alignment(line, global.type);
    if (const std::string node = ir::leading_name(ir::after(line, "!absolute_symbol !")); !node.empty()) {
      global.address = ir::number_after(text, " !" + node + " = !{i32 ");
    }
    globals[global.name] = global;
  }
};

using Offsets = std::map<std::string, uint64_t>;

// Fields have no names. But the pass takes the variables of one type by falling alignment and then by
// name, and gives each place to the first of them that may lie there.
Offsets match_fields(const LdsModule& before, const std::set<std::string>& names, const LdsModule& after,
                     const std::string& structure_name) {
  const auto structure = after.globals.find(structure_name);
  if (structure == after.globals.end()) return {};
  std::map<std::string_view, std::vector<const LdsGlobal*>> variables;
  for (const auto& [name, global] : before.globals) {
    if (names.contains(name)) variables[global.type.spelling].push_back(&global);
  }
  std::map<std::string_view, std::vector<uint64_t>> places;
  for (const ir::Field& field : structure->second.type.fields) places[field.spelling].push_back(field.offset);

  Offsets offsets;
  for (auto& [type, waiting] : variables) {
    if (places[type].size() != waiting.size()) continue;
    std::sort(waiting.begin(), waiting.end(), [](const LdsGlobal* a, const LdsGlobal* b) {
      return std::tie(b->alignment, a->name) < std::tie(a->alignment, b->name);
    });
    for (const uint64_t place : places[type]) {
      const auto first = std::find_if(waiting.begin(), waiting.end(), [&](const LdsGlobal* global) {
        return place % global->alignment == 0;
      });
      if (first == waiting.end()) break;
      offsets[(*first)->name] = structure->second.address + place;
      waiting.erase(first);
    }
  }
  return offsets;
}

// clang names the variable `tile` of kernel `k` "k.tile".
LocalVariable describe_local(const LdsGlobal& global, uint64_t offset) {
  const size_t dot = global.name.find('.');
  return {.function = dot == std::string::npos ? "" : global.name.substr(0, dot),
          .name = global.name.substr(dot + 1),
          .offset = static_cast<uint32_t>(offset),
          .size = static_cast<uint32_t>(global.type.size)};
}

}  // namespace

bool declares_local_variables(std::string_view ir) { return ir.find(kLdsGlobal) != std::string_view::npos; }

std::vector<KernelLocals> find_local_variables(std::string_view ir_before, std::string_view ir_after) {
  const LdsModule before(ir_before);
  const LdsModule after(ir_after);
  std::set<std::string> named_by_functions;
  for (const auto& [name, function] : before.functions) {
    if (!function.is_kernel) named_by_functions.insert(function.mentions.begin(), function.mentions.end());
  }
  const Offsets shared = match_fields(before, named_by_functions, after, kModuleStructure);

  std::vector<KernelLocals> kernels;
  for (const auto& [kernel, function] : before.functions) {
    if (!function.is_kernel) continue;
    std::set<std::string> reached;
    before.add_reachable(kernel, reached);
    Offsets offsets;
    for (const auto& entry : shared) {
      if (reached.erase(entry.first) != 0) offsets.insert(entry);
    }
    offsets.merge(match_fields(before, reached, after, "llvm.amdgcn.kernel." + kernel + ".lds"));

    auto& variables = kernels.emplace_back(KernelLocals{kernel}).variables;
    for (const auto& [name, offset] : offsets)
      variables.push_back(describe_local(before.globals.at(name), offset));
    std::sort(variables.begin(), variables.end(),
              [](const auto& a, const auto& b) { return a.offset < b.offset; });
  }
  return kernels;
}

}  // namespace gcn::emu
