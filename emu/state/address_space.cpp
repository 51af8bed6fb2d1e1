#include "emu/state/address_space.hpp"

#include <iterator>
#include <utility>

#include <fmt/core.h>

#include "isa/support/error.hpp"

namespace gcn::emu {
namespace {

/// How much of what was freed each arena remembers, and so keeps from being reused.
constexpr size_t kMostFreedRegions = 16384;
constexpr uint64_t kMostFreedBytes = AddressSpace::kMaxRegionBytes;

/// An address this close to a region is taken for one that has strayed from it.
constexpr uint64_t kNearBytes = uint64_t{1} << 34;

const Region& no_region() {
  static const Region kEmpty;
  return kEmpty;
}

uint64_t distance_to(const Region& region, uint64_t address) {
  if (address < region.address) return region.address - address;
  return address - region.address < region.size ? 0 : address - region.address - region.size;
}

std::string name_and_size(const Region& region) {
  return fmt::format("{} ({} bytes)", region.name, region.size);
}

}  // namespace

const Region* first_overlap(const RegionMap& regions, uint64_t begin, uint64_t end) {
  const auto above = regions.upper_bound(begin);
  if (above != regions.begin() && std::prev(above)->second.end() > begin) return &std::prev(above)->second;
  return above != regions.end() && above->first < end ? &above->second : nullptr;
}

AddressSpace::AddressSpace() {
  reserve_device_addresses_in_host();
  hints_.fill(&no_region());
}

AddressSpace::ArenaState& AddressSpace::arena_of(uint64_t address) {
  for (ArenaState& arena : arenas_) {
    if (arena.cursor.contains(address)) return arena;
  }
  return arenas_[static_cast<size_t>(Arena::host_visible)];
}

const Region* AddressSpace::search(uint64_t address) const {
  constexpr uint64_t kGoldenRatio = 0x9e37'79b9'7f4a'7c15;
  std::atomic<const Region*>& recent = recently_found_[(address >> 14) * kGoldenRatio >> 56];
  const Region* region = recent.load(std::memory_order_relaxed);
  if (region != nullptr && address - region->address < region->size) return region;
  region = first_overlap(address, 1);
  recent.store(region, std::memory_order_relaxed);
  return region;
}

uint64_t AddressSpace::find_room(uint64_t size, Arena arena) {
  if (size > kMaxRegionBytes)
    throw InputError(
        fmt::format("a buffer of {} bytes is too large; the limit is {}", size, kMaxRegionBytes));
  ArenaCursor& cursor = arenas_[static_cast<size_t>(arena)].cursor;
  if (const std::optional<uint64_t> address = cursor.advance(size, live_, freed_)) return *address;
  if (const std::optional<uint64_t> address = cursor.advance(size, live_, {})) return *address;
  throw InputError(fmt::format("the device has no addresses left for {} bytes; it has {} buffers", size,
                               cursor.live_regions));
}

const Region& AddressSpace::map_at(uint64_t address, std::byte* bytes, uint64_t size, std::string name,
                                   Permission permission, uint64_t writable_begin) {
  if (permission == Permission::read_write) writable_begin = 0;
  Region region{address, bytes, size, permission, writable_begin, last_id_ + 1, std::move(name)};
  const auto refuse = [&](std::string_view reason) {
    throw InputError(fmt::format("{} cannot be at {:#x}: {}", name_and_size(region), address, reason));
  };
  if (size > kMaxRegionBytes) refuse(fmt::format("the limit is {} bytes", kMaxRegionBytes));
  if (address == 0 || address >= kEnd || region.end() > kEnd) refuse("a device has no such addresses");
  if (address < kScratchAddress + kScratchBytes && region.end() > kScratchAddress)
    refuse("scratch lies there");
  if (const Region* other = emu::first_overlap(live_, address, region.end()))
    refuse(fmt::format("it would overlap {} at {:#x}", name_and_size(*other), other->address));

  while (const Region* former = emu::first_overlap(freed_, address, region.end()))
    freed_.erase(uint64_t{former->address});
  ++last_id_;
  ++arena_of(address).cursor.live_regions;
  if (permission == Permission::code) code_bytes_ += size;
  const Region& mapped = live_.emplace(address, std::move(region)).first->second;
  for (uint64_t at = address >> kHintShift << kHintShift; at < mapped.end(); at += uint64_t{1} << kHintShift)
    hints_[hint_of(at)] = &mapped;
  return mapped;
}

void AddressSpace::unmap(uint64_t address) {
  Region& region = live_.at(address);
  for (uint64_t at = address >> kHintShift << kHintShift; at < region.end();
       at += uint64_t{1} << kHintShift) {
    if (hints_[hint_of(at)] == &region) hints_[hint_of(at)] = &no_region();
  }
  for (std::atomic<const Region*>& recent : recently_found_) recent.store(nullptr, std::memory_order_relaxed);
  if (region.permission == Permission::code) code_bytes_ -= region.size;
  region.bytes = nullptr;
  ++version_;

  ArenaState& arena = arena_of(address);
  --arena.cursor.live_regions;
  arena.freed.push_back({address, region.size, region.id});
  arena.freed_bytes += region.size;
  freed_.insert(live_.extract(address));
  while (arena.freed.size() > kMostFreedRegions || arena.freed_bytes > kMostFreedBytes)
    forget_oldest_freed(arena);
}

void AddressSpace::forget_oldest_freed(ArenaState& arena) {
  const ArenaState::Freed oldest = arena.freed.front();
  arena.freed.pop_front();
  arena.freed_bytes -= oldest.size;
  // `map_at` may have put another region there since.
  const auto found = freed_.find(oldest.address);
  if (found != freed_.end() && found->second.id == oldest.id) freed_.erase(found);
}

void AddressSpace::rename(uint64_t address, std::string name) { live_.at(address).name = std::move(name); }

const Region* AddressSpace::nearest(uint64_t address) const {
  if (const Region* holder = region_at(address)) return holder;
  // Users mean their buffers, so the code and its arguments count only for an address close to them.
  const auto rank = [address](const Region& region) {
    const uint64_t distance = distance_to(region, address);
    return std::pair(region.permission != Permission::read_write && distance > kNearBytes, distance);
  };
  const Region* best = nullptr;
  for (const auto& [start, region] : live_) {
    if (best == nullptr || rank(region) < rank(*best)) best = &region;
  }
  return best;
}

std::string AddressSpace::describe(uint64_t address, uint64_t count) const {
  if (const Region* freed = freed_at(address)) {
    return fmt::format("a use after free, at offset {} of {}", address - freed->address,
                       name_and_size(*freed));
  }
  const Region* region = nearest(address);
  if (region == nullptr) return "in no buffer";
  const std::string name = name_and_size(*region);
  const uint64_t distance = distance_to(*region, address);
  if (distance > kNearBytes)
    return fmt::format("in no buffer; the nearest is {} at {:#x}", name, region->address);
  if (address < region->address) return fmt::format("{} bytes before the start of {}", distance, name);
  const uint64_t offset = address - region->address;
  if (region->holds(address, count)) return fmt::format("at offset {} of {}", offset, name);
  return fmt::format("at offset {}, reaching {} bytes past the end of {}", offset,
                     offset + count - region->size, name);
}

}  // namespace gcn::emu
