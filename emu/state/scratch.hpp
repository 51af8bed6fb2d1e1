#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "emu/state/lanes.hpp"

namespace gcn::emu {

/// One wave's share of scratch. The lanes' private memories are interleaved in it, dword by dword.
/// Host memory is taken only as far as the wave reaches, since a stack is mostly unused.
class Scratch {
 public:
  /// Where in the share a byte of a lane's private memory lies.
  template <class Number = uint64_t>
  static constexpr Number position_of(std::type_identity_t<Number> private_address, unsigned lane) {
    return private_address / 4 * (4 * kWaveSize) + 4 * lane + private_address % 4;
  }
  static constexpr uint64_t private_address_of(uint64_t position) {
    return position / sizeof(Lanes) * 4 + position % 4;
  }

  void reset(uint64_t address, uint32_t size, uint64_t garbage_key) {
    address_ = address;
    size_ = size;
    reached_ = 0;
    garbage_key_ = garbage_key;
  }

  /// The guest address of its first byte.
  uint64_t address() const { return address_; }
  uint32_t size() const { return size_; }
  size_t host_bytes() const { return dwords_.size() * sizeof(Lanes); }

  /// The bytes at [offset, offset + count), valid until the next call; null if any is outside the share.
  std::byte* reach(uint64_t offset, uint32_t count) {
    if (offset > size_ || count > size_ - offset) return nullptr;
    if (offset + count > reached_) grow(offset + count);
    return reinterpret_cast<std::byte*>(dwords_.data()) + offset;
  }

 private:
  void grow(uint64_t end);

  uint64_t address_ = 0;
  uint32_t size_ = 0;
  uint32_t reached_ = 0;
  uint64_t garbage_key_ = 0;
  std::vector<Lanes> dwords_;
};

}  // namespace gcn::emu
