// What DWARF says of functions, scopes and variables, as plain data. Addresses are the object's own.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emu/debug/expr/type.hpp"
#include "isa/object/code_object.hpp"

namespace gcn::debug {

/// One DW_OP. Indexed addresses are resolved; DW_OP_convert has the width in bits and whether it is signed.
struct DwarfOperation {
  uint8_t code = 0;
  uint64_t first = 0;
  uint64_t second = 0;
};

struct VariableLocation {
  isa::AddressRange code{0, UINT64_MAX};
  std::vector<DwarfOperation> operations;
};

struct Variable {
  std::string name;
  const Type* type = nullptr;
  /// Its place among the parameters, if it is one.
  std::optional<unsigned> parameter;
  std::vector<VariableLocation> locations;
};

struct Scope {
  enum class Kind : uint8_t { function, inlined_call, block };

  Kind kind = Kind::block;
  std::vector<isa::AddressRange> code;
  std::vector<Variable> variables;
  std::vector<Scope> children;

  /// Of a function or an inlined call. The result is null for `void`.
  std::string name;
  const Type* result = nullptr;
  /// Of a function: the SGPR that holds its frame, if one does.
  std::optional<unsigned> frame_register;
  bool is_optimised = false;
  /// Of an inlined call: where it stands in its caller.
  std::string call_path;
  unsigned call_line = 0;

  bool contains(uint64_t address) const;
  uint64_t first_address() const;
};

class DebugInfo {
 public:
  /// Empty if the object has no DWARF. What is damaged is left out.
  explicit DebugInfo(const isa::CodeObject& object);
  DebugInfo(const DebugInfo&) = delete;
  DebugInfo& operator=(const DebugInfo&) = delete;

  /// False for assembly.
  bool is_compiled() const { return is_compiled_; }
  /// As HIP is.
  bool is_in_cpp() const { return is_in_cpp_; }

  /// From the function inwards. Empty for code that DWARF does not describe.
  std::vector<const Scope*> scopes_at(uint64_t address) const;
  /// The function itself, and every place where it was inlined.
  std::vector<const Scope*> instances_of(std::string_view function) const;

  const std::vector<Variable>& globals() const { return globals_; }
  /// A typedef, or such as "struct cell".
  const Type* find_type(std::string_view name) const;
  /// The enumeration that has this constant.
  const Type* find_enumeration_with(std::string_view enumerator) const;

 private:
  friend class DwarfReader;

  bool is_compiled_ = false;
  bool is_in_cpp_ = false;
  TypeTable types_;
  std::map<std::string, const Type*, std::less<>> types_by_name_;
  std::map<std::string, const Type*, std::less<>> types_by_enumerator_;
  std::vector<Scope> functions_;
  std::vector<Variable> globals_;
};

/// The register that a DWARF number stands for: its file, and its number there.
std::optional<std::pair<Space, unsigned>> register_of_dwarf_number(uint64_t number);
/// The space that LLVM means by a DWARF address class or address space. Private and local memory are 1 and 2
/// for LLVM 19, and 5 and 3 for LLVM 22.
Space space_of_dwarf_number(uint64_t number);

}  // namespace gcn::debug
