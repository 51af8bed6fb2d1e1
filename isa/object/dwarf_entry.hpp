// Small conveniences over libdw's debugging information entries.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gcn::isa {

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

inline bool is_in_cpp(Dwarf_Die unit) {
  constexpr uint64_t kCpp17 = 0x2a, kCpp20 = 0x2b, kHip = 0x30;
  const uint64_t language = number_in(unit, DW_AT_language).value_or(0);
  return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
         language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14 || language == kCpp17 ||
         language == kCpp20 || language == kHip;
}

/// The major number of the clang that compiled the entry's unit, or 0.
inline int clang_version_of(Dwarf_Die entry) {
  constexpr std::string_view kBeforeVersion = "clang version ";
  Dwarf_Die unit{};
  Dwarf_Attribute attribute{};
  const char* producer =
      dwarf_formstring(dwarf_attr(dwarf_diecu(&entry, &unit, nullptr, nullptr), DW_AT_producer, &attribute));
  const char* version = producer != nullptr ? std::strstr(producer, kBeforeVersion.data()) : nullptr;
  return version != nullptr ? std::atoi(version + kBeforeVersion.size()) : 0;
}

}  // namespace gcn::isa
