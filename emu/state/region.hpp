#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

namespace gcn::emu {

enum class Permission : uint8_t { read_write, read_only, code };

/// Counts from 1. An address space never gives one out twice.
using RegionId = uint64_t;

/// Host bytes that a kernel may reach: a buffer, the arguments, or a loaded code object.
struct Region {
  uint64_t address = 0;
  /// Null once it has been freed.
  std::byte* bytes = nullptr;
  uint64_t size = 0;
  /// `code` is read-only, but for the part [writable_begin, size): a code object's data.
  Permission permission = Permission::read_write;
  uint64_t writable_begin = 0;
  RegionId id = 0;
  /// For messages, such as "argument 0 'out'".
  std::string name;

  /// An empty region takes one address too, so that no other begins there.
  uint64_t end() const { return address + std::max<uint64_t>(size, 1); }
  bool holds(uint64_t first, uint64_t count) const {
    return first - address <= size && count <= size - (first - address);
  }
  bool allows_store_at(uint64_t first) const { return first - address >= writable_begin; }
  std::byte* host(uint64_t guest) const { return bytes + (guest - address); }
};

/// Regions that do not overlap, by address.
using RegionMap = std::map<uint64_t, Region>;

/// The lowest region that has an address in [begin, end), or null.
const Region* first_overlap(const RegionMap& regions, uint64_t begin, uint64_t end);

}  // namespace gcn::emu
