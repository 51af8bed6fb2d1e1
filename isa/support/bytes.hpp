#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <vector>

namespace gcn {

static_assert(std::endian::native == std::endian::little, "GCN's bytes are read in the host's order");

template <typename T>
T load_bytes(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <typename T>
void store_bytes(void* to, const T& value) {
  std::memcpy(to, &value, sizeof value);
}

template <typename T>
void append_bytes(std::vector<uint8_t>& to, const T& value) {
  to.resize(to.size() + sizeof value);
  store_bytes(&to[to.size() - sizeof value], value);
}

constexpr uint64_t round_up(uint64_t value, uint64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

}  // namespace gcn
