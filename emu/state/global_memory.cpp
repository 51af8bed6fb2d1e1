#include "emu/state/global_memory.hpp"

#include <utility>

#include <fmt/core.h>

#include "isa/support/error.hpp"

namespace gcn::emu {
namespace {

/// Slots below this are left to null pointers and to scratch.
constexpr size_t kFirstSlot = 32;

/// Regions keep 128 GiB apart while there is room, and move closer only when there are many.
size_t free_slot(const std::vector<Region>& slots) {
  for (size_t spacing = 16; spacing != 0; spacing /= 4) {
    for (size_t slot = kFirstSlot; slot < GlobalMemory::kSlots; slot += spacing) {
      if (slot >= slots.size() || slots[slot].address == 0) return slot;
    }
  }
  throw InputError(
      fmt::format("too many buffers: at most {} can exist at once", GlobalMemory::kSlots - kFirstSlot));
}

uint64_t distance_to(const Region& region, uint64_t address) {
  if (address < region.address) return region.address - address;
  return address - region.address < region.size ? 0 : address - region.address - region.size;
}

}  // namespace

uint64_t GlobalMemory::map(std::byte* bytes, uint64_t size, std::string name, Permission permission,
                           uint64_t writable_begin) {
  if (size > kMaxRegionBytes) {
    throw InputError(fmt::format("{} has {} bytes; the limit is {}", name, size, kMaxRegionBytes));
  }
  if (permission == Permission::read_write) writable_begin = 0;
  const size_t slot = free_slot(slots_);
  if (slot >= slots_.size()) slots_.resize(slot + 1);
  slots_[slot] = {uint64_t{slot} << kSlotBits, bytes, size, permission, writable_begin, std::move(name)};
  ++version_;
  return slots_[slot].address;
}

void GlobalMemory::unmap(uint64_t address) {
  slots_.at(slot_of(address)) = {};
  ++version_;
}

void GlobalMemory::rename(uint64_t address, std::string name) {
  slots_.at(slot_of(address)).name = std::move(name);
}

std::vector<const Region*> GlobalMemory::regions() const {
  std::vector<const Region*> mapped;
  for (const Region& region : slots_) {
    if (region.address != 0) mapped.push_back(&region);
  }
  return mapped;
}

const Region* GlobalMemory::nearest(uint64_t address) const {
  // Users mean their buffers, so the code and its arguments count only for an address in their own slot.
  const auto rank = [address](const Region* region) {
    const bool unlikely =
        region->permission != Permission::read_write && slot_of(address) != slot_of(region->address);
    return std::pair(unlikely, distance_to(*region, address));
  };
  const Region* best = nullptr;
  for (const Region* region : regions()) {
    if (best == nullptr || rank(region) < rank(best)) best = region;
  }
  return best;
}

std::string GlobalMemory::describe(uint64_t address, uint64_t count) const {
  const Region* region = nearest(address);
  if (region == nullptr) return "in no buffer";
  const std::string name = fmt::format("{} ({} bytes)", region->name, region->size);
  const uint64_t distance = distance_to(*region, address);
  if (distance > kMaxRegionBytes * 4) {
    return fmt::format("in no buffer; the nearest is {} at {:#x}", name, region->address);
  }
  if (address < region->address) return fmt::format("{} bytes before the start of {}", distance, name);
  const uint64_t offset = address - region->address;
  if (region->holds(address, count)) return fmt::format("at offset {} of {}", offset, name);
  return fmt::format("at offset {}, reaching {} bytes past the end of {}", offset,
                     offset + count - region->size, name);
}

}  // namespace gcn::emu
