// Reads DebugInfo with libdw.
#include <algorithm>
#include <charconv>

#include "emu/debug/dwarf/debug_info.hpp"
#include "emu/debug/dwarf/type_reader.hpp"
#include "isa/object/dwarf_file.hpp"

namespace gcn::debug {
namespace {

/// LLVM names the types of its conversions like "DW_ATE_unsigned_1": their byte size is too coarse.
DwarfOperation conversion_to(Dwarf_Die type) {
  const std::string name = name_in(type);
  uint64_t bits = 8 * number_in(type, DW_AT_byte_size).value_or(8);
  std::from_chars(name.data() + (name.rfind('_') + 1), name.data() + name.size(), bits);
  return {DW_OP_convert, bits, number_in(type, DW_AT_encoding) == DW_ATE_signed ? 1U : 0U};
}

DwarfOperation resolve_operation(Dwarf_Attribute& attribute, Dwarf_Op& operation) {
  Dwarf_Attribute indexed;
  Dwarf_Addr address = 0;
  if (operation.atom == DW_OP_addrx && dwarf_getlocation_attr(&attribute, &operation, &indexed) == 0 &&
      dwarf_formaddr(&indexed, &address) == 0) {
    return {DW_OP_addr, address};
  }
  Dwarf_Die type;
  if (operation.atom == DW_OP_convert && dwarf_getlocation_die(&attribute, &operation, &type) == 0) {
    return conversion_to(type);
  }
  return {operation.atom, operation.number, operation.number2};
}

std::vector<VariableLocation> locations_in(Dwarf_Die entry, unsigned name) {
  std::vector<VariableLocation> locations;
  Dwarf_Attribute attribute;
  if (dwarf_attr(&entry, name, &attribute) == nullptr) return locations;
  Dwarf_Addr base = 0;
  isa::AddressRange code;
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  for (ptrdiff_t next = 0; (next = dwarf_getlocations(&attribute, next, &base, &code.begin, &code.end,
                                                      &operations, &count)) > 0;) {
    VariableLocation& location = locations.emplace_back(VariableLocation{code});
    for (size_t i = 0; i < count; ++i)
      location.operations.push_back(resolve_operation(attribute, operations[i]));
  }
  return locations;
}

std::vector<isa::AddressRange> code_of_entry(Dwarf_Die entry) {
  std::vector<isa::AddressRange> ranges;
  Dwarf_Addr base = 0;
  isa::AddressRange range;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &range.begin, &range.end)) > 0;) {
    ranges.push_back(range);
  }
  return ranges;
}

std::optional<unsigned> frame_register_of(Dwarf_Die function) {
  const std::vector<VariableLocation> bases = locations_in(function, DW_AT_frame_base);
  if (bases.size() != 1 || bases[0].operations.size() != 1) return std::nullopt;
  const DwarfOperation& operation = bases[0].operations[0];
  const auto reg = register_of_dwarf_number(operation.first);
  if (operation.code != DW_OP_regx || !reg || reg->first != Space::sgpr) return std::nullopt;
  return reg->second;
}

std::string call_path_of(Dwarf_Die call) {
  Dwarf_Die unit;
  Dwarf_Files* files = nullptr;
  if (dwarf_getsrcfiles(dwarf_diecu(&call, &unit, nullptr, nullptr), &files, nullptr) != 0) return {};
  const char* path = dwarf_filesrc(files, number_in(call, DW_AT_call_file).value_or(0), nullptr, nullptr);
  return path == nullptr ? "" : path;
}

}  // namespace

class DwarfReader {
 public:
  explicit DwarfReader(DebugInfo& info) : info_(info), types_(info.types_) {}

  void read(const isa::DwarfFile& dwarf) {
    for (const Dwarf_Die& unit : dwarf.units()) {
      info_.is_in_cpp_ |= isa::is_in_cpp(unit);
      const std::optional<uint64_t> language = number_in(unit, DW_AT_language);
      if (language && language != DW_LANG_Mips_Assembler) info_.is_compiled_ = true;
      Scope file;
      read_contents(unit, file, 0);
      for (Scope& function : file.children) info_.functions_.push_back(std::move(function));
      for (Variable& variable : file.variables) info_.globals_.push_back(std::move(variable));
    }
    for (const auto& [offset, type] : types_.types()) {
      info_.types_by_name_.emplace(type->name, type);
      for (const Type::Enumerator& constant : type->enumerators) {
        info_.types_by_enumerator_.emplace(constant.name, type);
      }
    }
  }

 private:
  void read_contents(Dwarf_Die entry, Scope& scope, unsigned depth) {
    if (depth > kMaxDwarfDepth) return;
    unsigned parameters = 0;
    for (const Dwarf_Die& child : children_of(entry)) {
      switch (tag_of(child)) {
        case DW_TAG_formal_parameter: read_variable(child, parameters++, scope); break;
        case DW_TAG_variable: read_variable(child, std::nullopt, scope); break;
        case DW_TAG_subprogram: read_scope(child, Scope::Kind::function, scope, depth); break;
        case DW_TAG_inlined_subroutine: read_scope(child, Scope::Kind::inlined_call, scope, depth); break;
        case DW_TAG_lexical_block: read_scope(child, Scope::Kind::block, scope, depth); break;
        case DW_TAG_namespace: read_contents(child, scope, depth + 1); break;
        default: break;
      }
    }
    if (const std::optional<Dwarf_Die> origin = entry_in(entry, DW_AT_abstract_origin)) {
      add_omitted_variables(*origin, scope);
    }
  }

  /// An inlined function lists only the variables that have a location. Its origin has them all.
  void add_omitted_variables(Dwarf_Die origin, Scope& scope) {
    unsigned parameters = 0;
    for (const Dwarf_Die& child : children_of(origin)) {
      const bool is_parameter = tag_of(child) == DW_TAG_formal_parameter;
      if (!is_parameter && tag_of(child) != DW_TAG_variable) continue;
      const std::optional<unsigned> position = is_parameter ? std::optional(parameters++) : std::nullopt;
      const auto listed = std::ranges::find(scope.variables, name_in(child), &Variable::name);
      if (listed == scope.variables.end()) {
        read_variable(child, position, scope);
      } else {
        listed->parameter = position;
      }
    }
  }

  void read_variable(Dwarf_Die entry, std::optional<unsigned> parameter, Scope& scope) {
    Variable variable{name_in(entry), &types_.type_in(entry), parameter, locations_in(entry, DW_AT_location)};
    if (const std::optional<uint64_t> constant = number_in(entry, DW_AT_const_value)) {
      variable.locations.push_back({.operations = {{DW_OP_constu, *constant}, {DW_OP_stack_value}}});
    }
    if (!variable.name.empty()) scope.variables.push_back(std::move(variable));
  }

  void read_scope(Dwarf_Die entry, Scope::Kind kind, Scope& parent, unsigned depth) {
    Scope scope{.kind = kind, .code = code_of_entry(entry), .name = name_in(entry)};
    if (scope.code.empty()) return;
    if (entry_in(entry, DW_AT_type)) scope.result = &types_.type_in(entry);
    if (kind == Scope::Kind::function) {
      scope.frame_register = frame_register_of(entry);
      // clang describes calls only when it optimises.
      scope.is_optimised = dwarf_hasattr(&entry, DW_AT_call_all_calls) != 0;
    } else if (kind == Scope::Kind::inlined_call) {
      scope.call_path = call_path_of(entry);
      scope.call_line = number_in(entry, DW_AT_call_line).value_or(0);
    }
    read_contents(entry, scope, depth + 1);
    parent.children.push_back(std::move(scope));
  }

  DebugInfo& info_;
  TypeReader types_;
};

DebugInfo::DebugInfo(const isa::CodeObject& object) { DwarfReader(*this).read(isa::DwarfFile(object)); }

}  // namespace gcn::debug
