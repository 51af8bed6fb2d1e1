// Small conveniences over libdw's debugging information entries.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gcn::debug {

/// Deeper scopes and types than this are taken for damage.
inline constexpr unsigned kMaxDwarfDepth = 128;

/// Attributes are also looked for in the entry's abstract origin.
inline std::optional<uint64_t> number_in(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&entry, name, &attribute), &number) != 0) return std::nullopt;
  return number;
}

inline std::optional<Dwarf_Die> entry_in(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Die target;
  if (dwarf_formref_die(dwarf_attr_integrate(&entry, name, &attribute), &target) == nullptr)
    return std::nullopt;
  return target;
}

inline std::string name_in(Dwarf_Die entry) {
  const char* name = dwarf_diename(&entry);
  return name == nullptr ? "" : name;
}

inline int tag_of(Dwarf_Die entry) { return dwarf_tag(&entry); }

inline std::vector<Dwarf_Die> children_of(Dwarf_Die entry) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int status = dwarf_child(&entry, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
    children.push_back(child);
  }
  return children;
}

}  // namespace gcn::debug
