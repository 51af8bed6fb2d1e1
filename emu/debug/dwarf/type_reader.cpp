#include "emu/debug/dwarf/type_reader.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

#include "emu/debug/dwarf/debug_info.hpp"
#include "emu/debug/error.hpp"
#include "emu/debug/expr/reals.hpp"

namespace gcn::debug {
namespace {

constexpr size_t kMostMembers = 4096;

Type base_type_of(Dwarf_Die entry) {
  Type type{.name = name_in(entry), .size = number_in(entry, DW_AT_byte_size).value_or(0)};
  if (!std::has_single_bit(type.size) || type.size > 8) return {.name = type.name};
  switch (number_in(entry, DW_AT_encoding).value_or(0)) {
    case DW_ATE_boolean: type.kind = Type::Kind::boolean; break;
    case DW_ATE_signed:
    case DW_ATE_signed_char: type.kind = Type::Kind::signed_integer; break;
    case DW_ATE_float:
      type.kind = is_size_of_a_real(type.size) ? Type::Kind::real : Type::Kind::opaque;
      if (type.name == "__bf16" && type.size == 2) type.narrow_format = emu::ElementType::bf16;
      break;
    default: type.kind = Type::Kind::unsigned_integer;
  }
  return type;
}

/// The class 1 means a private pointer in older clangs' output, and a generic one in clang 22's.
bool is_generic_class(uint64_t address_class, Dwarf_Die entry) {
  return address_class == 1 && isa::clang_version_of(entry) >= 22;
}

std::string tagged_name(std::string_view keyword, Dwarf_Die entry) {
  const std::string name = name_in(entry);
  return fmt::format("{} {}", keyword, name.empty() ? "{...}" : name);
}

}  // namespace

const Type& TypeReader::type_in(Dwarf_Die entry) {
  const Type& type = referenced(entry, 0);
  while (!open_pointers_.empty()) {
    const auto [pointer, pointer_entry] = open_pointers_.back();
    open_pointers_.pop_back();
    pointer->element = &referenced(pointer_entry, 0);
  }
  return type;
}

const Type& TypeReader::referenced(Dwarf_Die entry, unsigned depth) {
  std::optional<Dwarf_Die> target = entry_in(entry, DW_AT_type);
  if (!target || depth > kMaxDwarfDepth) return builtin_type("void");
  // While it is being read it stands as void, which ends a cycle.
  const auto [slot, is_new] = known_.emplace(dwarf_dieoffset(&*target), &builtin_type("void"));
  if (is_new) slot->second = &read(*target, depth + 1);
  return *slot->second;
}

const Type& TypeReader::read(Dwarf_Die entry, unsigned depth) {
  switch (tag_of(entry)) {
    case DW_TAG_base_type: return table_.add(base_type_of(entry));
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
    case DW_TAG_pointer_type: return read_pointer(entry);
    case DW_TAG_typedef: return read_alias(entry, depth);
    case DW_TAG_array_type: return read_array(entry, depth);
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type: return read_structure(entry, depth);
    case DW_TAG_enumeration_type: return read_enumeration(entry, depth);
    // const, volatile, restrict, _Atomic.
    default: return referenced(entry, depth);
  }
}

const Type& TypeReader::read_pointer(Dwarf_Die entry) {
  const uint64_t address_class = number_in(entry, DW_AT_address_class).value_or(0);
  const Space space =
      is_generic_class(address_class, entry) ? Space::global : space_of_dwarf_number(address_class);
  Type& pointer = table_.add(table_.pointer_to(builtin_type("void"), space));
  open_pointers_.emplace_back(&pointer, entry);
  return pointer;
}

const Type& TypeReader::read_alias(Dwarf_Die entry, unsigned depth) {
  const Type& target = referenced(entry, depth);
  Type& alias = table_.add(target);
  alias.name = name_in(entry);
  const auto open = std::ranges::find(open_pointers_, &target, &std::pair<Type*, Dwarf_Die>::first);
  if (open != open_pointers_.end()) open_pointers_.emplace_back(&alias, Dwarf_Die(open->second));
  return alias;
}

const Type& TypeReader::read_array(Dwarf_Die entry, unsigned depth) {
  const Type* type = &referenced(entry, depth);
  const std::vector<Dwarf_Die> dimensions = children_of(entry);
  if (dimensions.empty() || dimensions.size() > kMaxDwarfDepth) return builtin_type("void");
  for (auto& dimension : std::views::reverse(dimensions)) {
    const uint64_t count = number_in(dimension, DW_AT_count).value_or(0);
    if (count > UINT32_MAX / std::max<uint64_t>(type->size, 1)) return builtin_type("void");
    type = &table_.array_of(*type, count);
  }
  if (dwarf_hasattr(&entry, DW_AT_GNU_vector) == 0) return *type;
  Type& vector = table_.add(*type);
  vector.kind = Type::Kind::vector;
  if (vector.count == 3) vector.size = 4 * vector.element->size;
  return vector;
}

const Type& TypeReader::read_structure(Dwarf_Die entry, unsigned depth) {
  Type type{.kind = Type::Kind::structure,
            .name = tagged_name(tag_of(entry) == DW_TAG_union_type ? "union" : "struct", entry),
            .size = std::min<uint64_t>(number_in(entry, DW_AT_byte_size).value_or(0), UINT32_MAX)};
  for (Dwarf_Die child : children_of(entry)) {
    const bool is_base = tag_of(child) == DW_TAG_inheritance;
    const bool is_static =
        number_in(child, DW_AT_const_value) || dwarf_hasattr(&child, DW_AT_declaration) != 0;
    if (!is_base && (tag_of(child) != DW_TAG_member || is_static)) continue;
    const Type& member = referenced(child, depth);
    const uint64_t offset = number_in(child, DW_AT_data_member_location).value_or(0);
    if (offset > type.size || member.size > type.size - offset) continue;
    if (!is_base && !name_in(child).empty()) {
      type.members.push_back({name_in(child), &member, offset});
      continue;
    }
    // What a base class or a nameless union holds is named as the structure's own: so are the x and y of a
    // float2.
    for (const Type::Member& inner : member.members) {
      if (type.members.size() < kMostMembers)
        type.members.push_back({inner.name, inner.type, offset + inner.offset});
    }
  }
  return table_.add(std::move(type));
}

const Type& TypeReader::read_enumeration(Dwarf_Die entry, unsigned depth) {
  const Type& underlying = referenced(entry, depth);
  Type type = underlying.is_integer() ? underlying : builtin_type("int");
  type.name = tagged_name("enum", entry);
  for (const Dwarf_Die& child : children_of(entry)) {
    const auto value = static_cast<int64_t>(number_in(child, DW_AT_const_value).value_or(0));
    type.enumerators.push_back({name_in(child), value});
  }
  return table_.add(std::move(type));
}

}  // namespace gcn::debug
