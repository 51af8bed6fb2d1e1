#pragma once

#include <map>
#include <utility>
#include <vector>

#include "emu/debug/expr/type.hpp"
#include "isa/object/dwarf_entry.hpp"

namespace gcn::debug {

using isa::children_of, isa::entry_in, isa::kMaxDwarfDepth, isa::name_in, isa::number_in, isa::tag_of;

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
