#include "emu/runtime/buffer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "emu/runtime/host_storage.hpp"
#include "isa/support/error.hpp"

namespace gcn::emu {

Buffer::Buffer(Device& device, uint64_t size, std::string name, Permission permission, Arena arena)
    : device_(device), initialised_(size) {
  if (arena == Arena::host_visible) {
    storage_ = allocate_host_visible_storage(size, device.memory());
    address_ = At::host_address_of(storage_.get()).address;
  } else {
    address_ = device.memory().find_room(size, arena);
    storage_ = allocate_storage(size, address_);
  }
  map({storage_.get(), size}, std::move(name), permission);
}

Buffer::Buffer(Device& device, At place, uint64_t size, std::string name, Permission permission)
    : device_(device),
      storage_(allocate_storage(size, place.address)),
      address_(place.address),
      initialised_(size) {
  map({storage_.get(), size}, std::move(name), permission);
}

Buffer::Buffer(Device& device, std::span<std::byte> host_memory, std::string name, Permission permission)
    : Buffer(device, At{device.memory().find_room(host_memory.size())}, host_memory, std::move(name),
             permission) {}

Buffer::Buffer(Device& device, At place, std::span<std::byte> host_memory, std::string name,
               Permission permission)
    : device_(device), address_(place.address), initialised_(host_memory.size()) {
  initialised_.insert(0, host_memory.size());
  map(host_memory, std::move(name), permission);
}

Buffer::Buffer(std::shared_ptr<Buffer> parent, uint64_t offset, uint64_t size)
    : device_(parent->device_),
      parent_(std::move(parent)),
      bytes_(parent_->part(offset, size)),
      address_(parent_->address_ + offset) {}

Buffer::~Buffer() {
  if (parent_) return;
  device_.buffers_.erase(address_);
  device_.memory().unmap(address_);
}

void Buffer::map(std::span<std::byte> bytes, std::string name, Permission permission) {
  bytes_ = bytes;
  device_.memory().map_at(address_, bytes.data(), bytes.size(), std::move(name), permission);
  device_.buffers_[address_] = this;
}

std::span<std::byte> Buffer::part(uint64_t offset, uint64_t count) const {
  if (offset > size() || count > size() - offset) {
    throw InputError(
        fmt::format("{} bytes at offset {} do not fit a buffer of {} bytes", count, offset, size()));
  }
  return bytes_.subspan(offset, count);
}

void Buffer::write(uint64_t offset, std::span<const std::byte> data) {
  std::copy(data.begin(), data.end(), part(offset, data.size()).begin());
  mark_initialised(offset, data.size());
}

void Buffer::copy_from(const Buffer& source, uint64_t source_offset, uint64_t offset, uint64_t count) {
  std::memmove(part(offset, count).data(), source.part(source_offset, count).data(), count);
  initialised().copy_from(source.initialised(), source.offset_in_whole() + source_offset,
                          offset_in_whole() + offset, count);
}

void Buffer::mark_initialised(uint64_t offset, uint64_t count) {
  initialised().insert(offset_in_whole() + offset, part(offset, count).size());
}

}  // namespace gcn::emu
