#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "emu/state/global_memory.hpp"

namespace gcn::debug {

/// What global memory held at one moment, for the pages that have been stored to since.
class UndoLog {
 public:
  explicit UndoLog(const emu::GlobalMemory& memory) : memory_(&memory) {}

  /// Call it before the bytes change. They must be in a region.
  void preserve(uint64_t address, uint64_t count) {
    for (uint64_t page = address / kPageBytes; page * kPageBytes < address + count; ++page) {
      if (page != latest_page_) preserve_page(page);
    }
  }

  /// Puts the pages back, and forgets them.
  void undo();
  /// Takes over the log that began when this one ended.
  void absorb(UndoLog&& later);
  size_t bytes() const { return bytes_; }

 private:
  static constexpr uint64_t kPageBytes = 2048;
  /// What the map takes for an entry.
  static constexpr size_t kOverheadBytes = 80;

  void preserve_page(uint64_t page);
  std::span<std::byte> host_bytes_of(uint64_t page) const;

  const emu::GlobalMemory* memory_;
  /// A page of zeros, as in a fresh output buffer, is kept as no bytes.
  std::unordered_map<uint64_t, std::vector<std::byte>> pages_;
  uint64_t latest_page_ = 0;
  size_t bytes_ = 0;
};

}  // namespace gcn::debug
