#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace gcn::emu {

enum class Permission : uint8_t { read_write, read_only, code };

/// Host bytes that a kernel may reach: a buffer, the arguments, or a loaded code object.
struct Region {
  uint64_t address = 0;
  std::byte* bytes = nullptr;
  uint64_t size = 0;
  /// `code` is read-only, but for the part [writable_begin, size): a code object's data.
  Permission permission = Permission::read_write;
  uint64_t writable_begin = 0;
  /// For messages, such as "argument 0 'out'".
  std::string name;

  bool holds(uint64_t first, uint64_t count) const {
    return first - address <= size && count <= size - (first - address);
  }
  bool allows_store_at(uint64_t first) const { return first - address >= writable_begin; }
  std::byte* host(uint64_t guest) const { return bytes + (guest - address); }
};

/// The device's address space. Every region has a slot of its own, far from the others: finding the region
/// of an address is one lookup, and a stray index reaches no other buffer.
/// It owns no bytes, and must not change while a launch runs.
class GlobalMemory {
 public:
  static constexpr unsigned kSlotBits = 33;
  static constexpr uint64_t kMaxRegionBytes = uint64_t{1} << 32;
  /// Buffer descriptors hold 48-bit addresses, and the top bit is left for the sign.
  static constexpr size_t kSlots = size_t{1} << (47 - kSlotBits);
  /// Where scratch lies. No region is here: each wave reaches its own `Scratch` through these addresses.
  static constexpr uint64_t kScratchAddress = uint64_t{1} << 36;

  static constexpr size_t slot_of(uint64_t address) { return address >> kSlotBits; }
  static constexpr bool is_scratch(uint64_t address) { return slot_of(address) == slot_of(kScratchAddress); }

  /// Gives the region's address. For `code`, bytes from `writable_begin` on may be stored to.
  /// Throws InputError past kMaxRegionBytes, or when no slot is free.
  uint64_t map(std::byte* bytes, uint64_t size, std::string name,
               Permission permission = Permission::read_write, uint64_t writable_begin = UINT64_MAX);
  void unmap(uint64_t address);
  void rename(uint64_t address, std::string name);

  /// The region whose slot holds `address`, though perhaps past its end; or null.
  const Region* region_in_slot_of(uint64_t address) const {
    const size_t slot = slot_of(address);
    return slot < slots_.size() && slots_[slot].address != 0 ? &slots_[slot] : nullptr;
  }

  /// The region that holds all of [address, address + count), or null.
  const Region* find(uint64_t address, uint64_t count) const {
    const Region* region = region_in_slot_of(address);
    return region != nullptr && region->holds(address, count) ? region : nullptr;
  }

  /// By slot. One that is free has no bytes.
  std::span<const Region> slots() const { return slots_; }

  /// Changes whenever a region comes or goes.
  uint64_t version() const { return version_; }

  const Region* nearest(uint64_t address) const;
  std::vector<const Region*> regions() const;

  /// Says where an access lies, such as "8 bytes past the end of argument 0 'out' (256 bytes)".
  std::string describe(uint64_t address, uint64_t count) const;

 private:
  std::vector<Region> slots_;
  uint64_t version_ = 0;
};

}  // namespace gcn::emu
