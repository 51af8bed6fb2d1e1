#include "isa/codec/operation.hpp"

#include <algorithm>

namespace gcn::isa {
namespace {

constexpr Type type_of_width(unsigned dwords) {
  for (Type type : {Type::b32, Type::b64, Type::b96, Type::b128, Type::b256}) {
    if (dwords <= dwords_of(type)) return type;
  }
  return Type::b512;
}

// The table leaves the width of a memory operation's data to its `bytes` or `components`.
constexpr void size_data_operands(Operation& row) {
  const Memory& memory = row.memory;
  const unsigned format_dwords = memory.half == Half::none ? memory.components : (memory.components + 1) / 2;
  const unsigned dwords = std::max({1u, memory.bytes / 4u, format_dwords});
  const bool holds_pair =
      !row.has(Slot::data1) && (memory.atomic == Atomic::cmpswap || memory.atomic == Atomic::fcmpswap);
  const auto resize = [&](Slot slot, unsigned width) {
    if (row.has(slot)) row.types[static_cast<size_t>(slot)] = type_of_width(width);
  };
  resize(Slot::dst, memory.two_address ? 2 * dwords : dwords);
  resize(Slot::data0, holds_pair ? 2 * dwords : dwords);
  resize(Slot::data1, dwords);
}

// The table leaves the width of an image's address to its suffixes; this is the least there can be.
constexpr void size_image_address(Operation& row) {
  const Image& image = row.image;
  const unsigned dwords = 1 + image.offset + image.bias + image.compare + image.derivatives;
  row.types[static_cast<size_t>(Slot::address)] = type_of_width(dwords);
}

constexpr void derive_fields(Operation& row) {
  if (row.memory.action != Action::none) size_data_operands(row);
  if (row.family == Encoding::mimg) size_image_address(row);
  if (row.compare.condition != Condition::none) {
    row.compare.type = row.type(Slot::src0);
    row.compare.writes_exec = row.writes.exec;
  }
}

consteval std::array<Operation, kOpCount> make_operations() {
  std::array<Operation, kOpCount> rows{};
  Operation* row = nullptr;
#include "isa/gen/operations.inc"
  for (Operation& each : rows) derive_fields(each);
  return rows;
}

}  // namespace

constinit const std::array<Operation, kOpCount> kOperations = make_operations();

}  // namespace gcn::isa
