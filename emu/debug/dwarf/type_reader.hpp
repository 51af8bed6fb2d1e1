#pragma once

#include <map>
#include <utility>
#include <vector>

#include "emu/debug/dwarf/entry.hpp"
#include "emu/debug/expr/type.hpp"

namespace gcn::debug {

/// Turns DWARF's types into ours. Whatever is unknown or damaged becomes opaque.
class TypeReader {
 public:
  explicit TypeReader(TypeTable& table) : table_(table) {}

  /// The type that the entry's DW_AT_type names.
  const Type& type_in(Dwarf_Die entry);
  /// All that were read so far.
  const std::map<Dwarf_Off, const Type*>& types() const { return known_; }

 private:
  const Type& referenced(Dwarf_Die entry, unsigned depth);
  const Type& read(Dwarf_Die entry, unsigned depth);
  const Type& read_pointer(Dwarf_Die entry);
  const Type& read_alias(Dwarf_Die entry, unsigned depth);
  const Type& read_array(Dwarf_Die entry, unsigned depth);
  const Type& read_structure(Dwarf_Die entry, unsigned depth);
  const Type& read_enumeration(Dwarf_Die entry, unsigned depth);

  TypeTable& table_;
  std::map<Dwarf_Off, const Type*> known_;
  /// Pointers get their targets last, which lets a structure point to itself.
  std::vector<std::pair<Type*, Dwarf_Die>> open_pointers_;
};

}  // namespace gcn::debug
