#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "emu/state/address_space.hpp"

namespace gcn::debug {

/// What global memory held at one moment, for the pages that have been stored to since.
class UndoLog {
 public:
  explicit UndoLog(const emu::AddressSpace& memory) : memory_(&memory) {}

  /// Call it before the bytes change. They must be in a region.
  void preserve(uint64_t address, uint64_t count) {
    const emu::Region& region = *memory_->region_at(address);
    for (uint64_t page = address - (address - region.address) % kPageBytes; page < address + count;
         page += kPageBytes) {
      if (page != latest_page_) preserve_page(region, page);
    }
  }

  /// Puts the pages back, but for those of regions that have gone, and forgets them.
  void undo();
  /// Takes over the log that began when this one ended.
  void absorb(UndoLog&& later);
  size_t bytes() const { return bytes_; }

 private:
  static constexpr uint64_t kPageBytes = 2048;
  /// What the map takes for an entry.
  static constexpr size_t kOverheadBytes = 80;

  struct Page {
    emu::RegionId region = 0;
    /// A page of zeros, as in a fresh output buffer, is kept as no bytes.
    std::vector<std::byte> contents;
  };

  void preserve_page(const emu::Region& region, uint64_t address);
  static std::span<std::byte> host_bytes_of(const emu::Region& region, uint64_t page_address);

  const emu::AddressSpace* memory_;
  /// By address. Pages count from the start of their region.
  std::unordered_map<uint64_t, Page> pages_;
  uint64_t latest_page_ = 0;
  size_t bytes_ = 0;
};

}  // namespace gcn::debug
