#include "emu/compile/alignment.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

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

class AccessReader {
 public:
  explicit AccessReader(const std::vector<std::string_view>& lines) : types_(lines) {
    for (const std::string_view line : lines) {
      if (line.starts_with('!') && line.find(" !DI") != std::string_view::npos)
        nodes_[ir::number_after(line, "!")] = line;
    }
  }

  void read(std::string_view line) {
    if (line.starts_with("define ")) loaded_.clear();
    const uint64_t location = ir::number_after(line, "!dbg !");
    if (location == 0) return;
    const std::string_view access = access_operands(line);
    if (!access.empty() && access.find(", ptr addrspace(5) ") == std::string_view::npos) {
      read_access(access, position_of(location), line.starts_with("store "));
    } else if (line.find("call ") != std::string_view::npos) {
      read_call(line, position_of(location));
    }
    if (!access.empty()) follow_loaded(line, access, position_of(location));
    if (line.starts_with("store atomic ") || line.find(" = load atomic ") != std::string_view::npos ||
        line.find(" = atomicrmw ") != std::string_view::npos) {
      atomics_.insert(position_of(location));
    }
  }

  void add_to(ProgramFacts& facts) const {
    for (const auto& [place, promise] : promises_) {
      if (promise && promise->alignment > 1) facts.promises.push_back(*promise);
    }
    facts.atomics.assign(atomics_.begin(), atomics_.end());
    facts.copies.assign(copies_.begin(), copies_.end());
  }

 private:
  SourcePosition position_of(uint64_t node) {
    const std::string_view location = nodes_[node];
    const std::string_view scope = nodes_[ir::number_after(location, "scope: !")];
    return {ir::leading_name(ir::after(nodes_[ir::number_after(scope, "file: !")], "filename: ")),
            static_cast<uint32_t>(ir::number_after(location, "line: ")),
            static_cast<uint32_t>(ir::number_after(location, "column: "))};
  }

  // All that a macro expands to has one position. Where its accesses differ, machine code cannot tell which
  // is which, and the position promises nothing.
  void read_access(std::string_view access, const SourcePosition& at, bool is_store) {
    const ir::Type type = types_.parse(access);
    const AlignmentPromise promise{.file = at.file,
                                   .line = at.line,
                                   .column = at.column,
                                   .alignment = static_cast<uint32_t>(ir::number_after(access, ", align ")),
                                   .size = static_cast<uint32_t>(type.size),
                                   .is_store = is_store,
                                   .type = opencl_type_name(type.spelling)};
    std::optional<AlignmentPromise>& known = promises_.try_emplace({at, is_store}, promise).first->second;
    if (known && (known->alignment != promise.alignment || known->size != promise.size)) known.reset();
  }

  // A load that only feeds a store may be given the store's position, which must then make its promise too.
  void follow_loaded(std::string_view line, std::string_view access, const SourcePosition& at) {
    const bool is_private = access.find(", ptr addrspace(5) ") != std::string_view::npos;
    const std::string pointer = ir::leading_name(ir::after(ir::after(access, ", ptr "), "%"));
    if (!line.starts_with("store ")) {
      loaded_[ir::leading_name(line.substr(1))] = is_private ? loaded_[pointer] : promises_[{at, false}];
      return;
    }
    const std::string_view value = access.substr(0, access.find(", ptr "));
    std::optional<AlignmentPromise> promise = loaded_[ir::leading_name(ir::after(value, " %"))];
    if (is_private) {
      loaded_[pointer] = promise;
    } else if (promise) {
      std::tie(promise->file, promise->line, promise->column) = std::tie(at.file, at.line, at.column);
      promises_.try_emplace({at, false}, promise);
    }
  }

  // A library function takes the position of its call, and may load and store through any pointer.
  void read_call(std::string_view line, const SourcePosition& at) {
    const std::string_view call = ir::after(line, "@");
    const std::string callee = ir::leading_name(call);
    if (call.find("ptr ") == std::string_view::npos || callee.starts_with("llvm.lifetime")) return;
    for (const bool is_store : {false, true}) promises_[{at, is_store}].reset();
    if (callee.starts_with("llvm.memcpy.p1") || callee.starts_with("llvm.memcpy.p0")) copies_.insert(at);
    const size_t name = callee.starts_with("_Z") ? callee.find_first_not_of("0123456789", 2) : callee.size();
    const std::string_view function = std::string_view(callee).substr(std::min(name, callee.size()));
    if (function.starts_with("atomic_") || function.starts_with("atom_")) atomics_.insert(at);
  }

  ir::TypeTable types_;
  std::map<uint64_t, std::string_view> nodes_;
  std::map<std::pair<SourcePosition, bool>, std::optional<AlignmentPromise>> promises_;
  /// By a value or a private variable of the current function: the load that it came from.
  std::map<std::string, std::optional<AlignmentPromise>> loaded_;
  std::set<SourcePosition> atomics_;
  std::set<SourcePosition> copies_;
};

}  // namespace

void find_access_facts(std::string_view ir, ProgramFacts& facts) {
  const std::vector<std::string_view> lines = ir::lines_of(ir);
  AccessReader reader(lines);
  for (const std::string_view line : lines) reader.read(line);
  reader.add_to(facts);
}

}  // namespace gcn::emu
