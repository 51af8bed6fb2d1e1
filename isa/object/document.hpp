#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace gcn::isa {

// A MessagePack value. Its strings point into the bytes that it was read from.
struct Document {
  enum class Kind : uint8_t { nil, boolean, unsigned_integer, negative_integer, real, string, array, map };

  Kind kind = Kind::nil;
  uint64_t number = 0;  // A real number's bits.
  std::string_view text;
  std::vector<Document> items;  // In a map, each key is followed by its value.

  // Nil if there is no such key.
  const Document& operator[](std::string_view key) const;
};

// Throws InputError if the bytes are damaged.
Document unpack_document(std::span<const uint8_t> bytes);

}  // namespace gcn::isa
