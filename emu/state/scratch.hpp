#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "emu/state/lanes.hpp"

namespace gcn::emu {

/// One wave's share of scratch. Private byte a of lane L is at (a / 4) * 256 + 4 * L + a % 4.
/// Host memory is taken only as far as the wave reaches, since a stack is mostly unused.
class Scratch {
 public:
  void reset(uint64_t address, uint32_t size, uint64_t garbage_key) {
    address_ = address;
    size_ = size;
    reached_ = 0;
    garbage_key_ = garbage_key;
  }

  /// The guest address of its first byte.
  uint64_t address() const { return address_; }
  uint32_t size() const { return size_; }
  size_t host_bytes() const { return rows_.size() * sizeof(Lanes); }

  /// The bytes at [offset, offset + count), valid until the next call; null if any is outside the share.
  std::byte* reach(uint64_t offset, uint32_t count) {
    if (offset > size_ || count > size_ - offset) return nullptr;
    if (offset + count > reached_) grow(offset + count);
    return reinterpret_cast<std::byte*>(rows_.data()) + offset;
  }

 private:
  void grow(uint64_t end);

  uint64_t address_ = 0;
  uint32_t size_ = 0;
  uint32_t reached_ = 0;
  uint64_t garbage_key_ = 0;
  std::vector<Lanes> rows_;
};

}  // namespace gcn::emu
