#include "emu/debug/expr/type.hpp"

#include <array>

#include "emu/debug/error.hpp"

namespace gcn::debug {
namespace {

using BuiltinTypes = std::map<std::string, Type, std::less<>>;

BuiltinTypes make_builtin_types() {
  using enum Type::Kind;
  struct Row {
    const char* name;
    const char* short_name;
    Type::Kind kind;
    uint64_t size;
  };
  constexpr std::array<Row, 11> kNumbers{{
      {"char", "i8", signed_integer, 1},
      {"uchar", "u8", unsigned_integer, 1},
      {"short", "i16", signed_integer, 2},
      {"ushort", "u16", unsigned_integer, 2},
      {"int", "i32", signed_integer, 4},
      {"uint", "u32", unsigned_integer, 4},
      {"long", "i64", signed_integer, 8},
      {"ulong", "u64", unsigned_integer, 8},
      {"half", "f16", real, 2},
      {"float", "f32", real, 4},
      {"double", "f64", real, 8},
  }};
  BuiltinTypes types;
  const auto add = [&](const std::string& name, Type::Kind kind, uint64_t size) -> Type& {
    return types[name] = {.kind = kind, .name = name, .size = size};
  };
  for (const Row& row : kNumbers) {
    const Type& scalar = add(row.name, row.kind, row.size);
    add(row.short_name, row.kind, row.size);
    for (const unsigned count : {2, 3, 4, 8, 16}) {
      Type& wide = add(row.name + std::to_string(count), vector, row.size * (count == 3 ? 4 : count));
      wide.element = &scalar;
      wide.count = count;
    }
  }
  for (const char* name : {"bf16", "e4m3", "e5m2", "e4m3fnuz", "e5m2fnuz"}) {
    const emu::ElementType format = emu::element_type_named(name);
    Type& scalar = add(name, real, size_of(format));
    scalar.narrow_format = format;
    // As many as a register holds.
    Type& packed = add(fmt::format("{}x{}", name, 4 / scalar.size), vector, 4);
    packed.element = &scalar;
    packed.count = 4 / scalar.size;
  }
  for (const uint64_t size : {1, 2, 4, 8}) add("b" + std::to_string(8 * size), bits, size);
  add("void", opaque, 0);
  add("bool", boolean, 1);
  add("unsigned", unsigned_integer, 4);
  add("size_t", unsigned_integer, 8);
  return types;
}

std::string_view qualifier_of(Space space) {
  switch (space) {
    case Space::lds: return "__local ";
    case Space::gds: return "__region ";
    case Space::scratch: return "__private ";
    default: return "";
  }
}

}  // namespace

std::string name_of(const Type& type) {
  // Damaged debug information can make a pointer point to itself.
  constexpr unsigned kMaxDerivations = 32;
  std::string dimensions;
  std::string stars;
  std::string_view qualifier;
  const Type* base = &type;
  for (unsigned i = 0; base->name.empty() && base->element != nullptr && i < kMaxDerivations; ++i) {
    if (base->is(Type::Kind::pointer)) {
      qualifier = qualifier_of(base->space);
      stars += '*';
    } else {
      dimensions += fmt::format("[{}]", base->count);
    }
    base = base->element;
  }
  if (!stars.empty()) {
    stars = type.is(Type::Kind::pointer) && !dimensions.empty() ? " (" + stars + ")" : " " + stars;
  }
  return fmt::format("{}{}{}{}", qualifier, base->name, stars, dimensions);
}

const Type* find_builtin_type(std::string_view name) {
  static const BuiltinTypes kTypes = make_builtin_types();
  const auto found = kTypes.find(name);
  return found == kTypes.end() ? nullptr : &found->second;
}

const Type& builtin_type(std::string_view name) {
  const Type* type = find_builtin_type(name);
  if (type == nullptr) throw Error("no type is named '{}'", name);
  return *type;
}

const Type& mask_type() {
  static const Type kMask{.kind = Type::Kind::bits, .name = "b64", .size = 8, .reads_best_in_hex = true};
  return kMask;
}

const Type& bit_type() {
  static const Type kBit{
      .kind = Type::Kind::boolean, .name = "bit", .size = 1, .enumerators = {{"0", 0}, {"1", 1}}};
  return kBit;
}

const Type& TypeTable::pointer_to(const Type& target, Space space) {
  const Type*& known = pointers_[{&target, space}];
  if (known == nullptr) {
    const uint64_t size = space == Space::global ? 8 : 4;
    known = &add({.kind = Type::Kind::pointer, .size = size, .element = &target, .space = space});
  }
  return *known;
}

const Type& TypeTable::array_of(const Type& element, uint64_t count, bool indexed_by_byte) {
  constexpr uint64_t kMaxArrayBytes = uint64_t{1} << 32;
  if (count > kMaxArrayBytes / (element.size == 0 ? 1 : element.size)) {
    throw Error("an array of {} elements is larger than any buffer", count);
  }
  const Type*& known = arrays_[{&element, count, indexed_by_byte}];
  if (known == nullptr) {
    known = &add({.kind = Type::Kind::array,
                  .size = element.size * count,
                  .element = &element,
                  .count = count,
                  .indexed_by_byte = indexed_by_byte});
  }
  return *known;
}

}  // namespace gcn::debug
