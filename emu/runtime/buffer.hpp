#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "emu/runtime/byte_set.hpp"
#include "emu/runtime/device.hpp"

namespace gcn::emu {

/// Global memory of a device. The constructors throw InputError past AddressSpace::kMaxRegionBytes, when the
/// host has no memory left, and for a place that overlaps another buffer.
class Buffer {
 public:
  /// A guest address that the caller chooses. It need not be aligned.
  struct At {
    uint64_t address;

    static At host_address_of(const void* pointer) { return {reinterpret_cast<uintptr_t>(pointer)}; }
  };

  /// Zeros that take host memory only once they are touched. None of them counts as initialised.
  /// In Arena::host_visible, `address()` is a pointer to `bytes()` for the host too.
  Buffer(Device& device, uint64_t size, std::string name, Permission permission = Permission::read_write,
         Arena arena = Arena::buffers);
  Buffer(Device& device, At place, uint64_t size, std::string name,
         Permission permission = Permission::read_write);
  /// Over the caller's memory, which must outlive it. All of it counts as initialised.
  Buffer(Device& device, std::span<std::byte> host_memory, std::string name,
         Permission permission = Permission::read_write);
  Buffer(Device& device, At place, std::span<std::byte> host_memory, std::string name,
         Permission permission = Permission::read_write);
  /// A sub-buffer: a part of `parent`, at the same guest addresses.
  Buffer(std::shared_ptr<Buffer> parent, uint64_t offset, uint64_t size);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  uint64_t address() const { return address_; }
  uint64_t size() const { return bytes_.size(); }
  /// Who stores through this should call mark_initialised.
  std::span<std::byte> bytes() const { return bytes_; }
  /// Throws InputError for a range that is not all inside, as the three below do.
  std::span<std::byte> part(uint64_t offset, uint64_t count) const;

  /// Each of these marks the bytes as initialised, or for a copy as the source's are.
  void write(uint64_t offset, std::span<const std::byte> data);
  void copy_from(const Buffer& source, uint64_t source_offset, uint64_t offset, uint64_t count);
  void mark_initialised(uint64_t offset, uint64_t count);

  /// The buffer that owns the bytes: this one, unless it is a sub-buffer.
  Buffer& whole() { return parent_ ? parent_->whole() : *this; }
  const Buffer& whole() const { return parent_ ? parent_->whole() : *this; }
  uint64_t offset_in_whole() const { return address_ - whole().address_; }

  /// The bytes of whole() that the host has set. A checker adds those that kernels store.
  ByteSet& initialised() { return whole().initialised_; }
  const ByteSet& initialised() const { return whole().initialised_; }

 private:
  void map(std::span<std::byte> bytes, std::string name, Permission permission);

  Device& device_;
  std::shared_ptr<Buffer> parent_;
  /// Null over the caller's memory.
  std::shared_ptr<std::byte> storage_;
  std::span<std::byte> bytes_;
  uint64_t address_ = 0;
  ByteSet initialised_;
};

}  // namespace gcn::emu
