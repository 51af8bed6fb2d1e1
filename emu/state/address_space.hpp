// What a kernel can reach of global memory: exactly the bytes of the regions, and nothing else of the host.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>

#include "emu/state/address_layout.hpp"
#include "emu/state/region.hpp"

namespace gcn::emu {

/// The guest addresses of one device. It owns no bytes.
/// It has no lock: regions may come and go between the time slices of a launch, but not during one.
class AddressSpace {
 public:
  static constexpr uint64_t kMaxRegionBytes = uint64_t{1} << 40;
  /// Where scratch lies. No region is here: each wave reaches its own `Scratch` through these addresses.
  static constexpr uint64_t kScratchAddress = uint64_t{1} << 36;
  static constexpr uint64_t kScratchBytes = uint64_t{1} << 33;
  /// Buffer descriptors hold 48-bit addresses, and the top bit is left for the sign.
  static constexpr uint64_t kEnd = uint64_t{1} << 47;

  static constexpr bool is_scratch(uint64_t address) { return address - kScratchAddress < kScratchBytes; }

  AddressSpace();
  AddressSpace(const AddressSpace&) = delete;
  AddressSpace& operator=(const AddressSpace&) = delete;

  /// An address for `size` bytes, far from all regions. The same calls give the same addresses in every run.
  /// Throws InputError past kMaxRegionBytes, or when the arena is full.
  uint64_t find_room(uint64_t size, Arena arena = Arena::buffers);
  /// For when the host has that address in use: `find_room` then leaves the run of addresses it was on.
  void avoid_recent_room(Arena arena) { arenas_[static_cast<size_t>(arena)].cursor.begin_next_lap(); }

  /// For `code`, bytes from `writable_begin` on may be stored to.
  /// Throws InputError if the range is not free for a region.
  const Region& map_at(uint64_t address, std::byte* bytes, uint64_t size, std::string name,
                       Permission permission = Permission::read_write, uint64_t writable_begin = UINT64_MAX);
  /// Among the buffers. Gives the address.
  uint64_t map(std::byte* bytes, uint64_t size, std::string name,
               Permission permission = Permission::read_write) {
    return map_at(find_room(size), bytes, size, std::move(name), permission).address;
  }
  /// These take the address at which a region begins. A freed region is remembered for a long while.
  void unmap(uint64_t address);
  void rename(uint64_t address, std::string name);

  /// Null if the address is in none. The pointer is good until that region is unmapped.
  const Region* region_at(uint64_t address) const {
    const Region* likely = hints_[hint_of(address)];
    return address - likely->address < likely->size ? likely : search(address);
  }
  /// The region that holds all of [address, address + count), or null.
  const Region* find(uint64_t address, uint64_t count) const {
    const Region* region = region_at(address);
    return region != nullptr && region->holds(address, count) ? region : nullptr;
  }
  /// The lowest region that has an address in [address, address + count), or null.
  const Region* first_overlap(uint64_t address, uint64_t count) const {
    return emu::first_overlap(live_, address, address + count);
  }
  /// The freed region that had this address, or null.
  const Region* freed_at(uint64_t address) const { return emu::first_overlap(freed_, address, address + 1); }
  /// The region that a stray address was most likely meant for. Null if there are none.
  const Region* nearest(uint64_t address) const;

  const RegionMap& regions() const { return live_; }
  /// Of all loaded code objects.
  uint64_t code_bytes() const { return code_bytes_; }
  /// Changes whenever a region goes. Who remembers a region must then look it up again.
  uint64_t version() const { return version_; }

  /// Says where an access lies, such as "at offset 8 of argument 0 'out' (256 bytes)".
  std::string describe(uint64_t address, uint64_t count) const;

 private:
  static constexpr unsigned kHintShift = 33;
  static constexpr size_t kHints = 4096;

  struct ArenaState {
    ArenaCursor cursor;
    /// The addresses and ids of its freed regions, oldest first, and the sum of their sizes.
    struct Freed {
      uint64_t address;
      uint64_t size;
      RegionId id;
    };
    std::deque<Freed> freed{};
    uint64_t freed_bytes = 0;
  };

  static size_t hint_of(uint64_t address) { return (address >> kHintShift) % kHints; }
  const Region* search(uint64_t address) const;
  /// An address in no arena is the host's own, and counts as host-visible.
  ArenaState& arena_of(uint64_t address);
  void forget_oldest_freed(ArenaState& arena);

  RegionMap live_;
  RegionMap freed_;
  /// By a part of the address: the region mapped there last. It spares most look-ups the search of `live_`.
  std::array<const Region*, kHints> hints_{};
  /// The same for regions that lie close together, by what host threads have lately looked up.
  mutable std::array<std::atomic<const Region*>, 256> recently_found_{};
  std::array<ArenaState, 3> arenas_{
      {{ArenaCursor(Arena::buffers)}, {ArenaCursor(Arena::runtime)}, {ArenaCursor(Arena::host_visible)}}};
  RegionId last_id_ = 0;
  uint64_t code_bytes_ = 0;
  uint64_t version_ = 0;
};

}  // namespace gcn::emu
