#include "emu/runtime/buffer.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "isa/support/error.hpp"

namespace gcn::emu {
namespace {

/// That of OpenCL's widest type, since hosts are handed pointers into a buffer.
constexpr size_t kHostAlignment = 128;

/// Scattered and strided accesses otherwise spend most of their time in the host's page tables.
void ask_for_huge_pages(std::span<std::byte> bytes) {
  constexpr size_t kHugePage = size_t{2} << 20;
  void* start = bytes.data();
  size_t size = bytes.size();
  if (std::align(kHugePage, kHugePage, start, size) != nullptr)
    madvise(start, size / kHugePage * kHugePage, MADV_HUGEPAGE);
}

}  // namespace

Buffer::Buffer(Device& device, uint64_t size, std::string name, Permission permission)
    : device_(device), initialised_(size) {
  if (size > GlobalMemory::kMaxRegionBytes) {
    throw InputError(fmt::format("a buffer of {} bytes is too large; the limit is {}", size,
                                 GlobalMemory::kMaxRegionBytes));
  }
  // Unlike new, calloc leaves the pages of a large block untouched.
  size_t space = size + kHostAlignment;
  void* start = std::calloc(space, 1);
  if (start == nullptr) throw InputError(fmt::format("out of host memory for a buffer of {} bytes", size));
  storage_.reset(start, std::free);
  bytes_ = {static_cast<std::byte*>(std::align(kHostAlignment, size, start, space)), size};
  ask_for_huge_pages(bytes_);
  map(std::move(name), permission);
}

Buffer::Buffer(Device& device, std::span<std::byte> host_memory, std::string name, Permission permission)
    : device_(device), bytes_(host_memory), initialised_(host_memory.size()) {
  initialised_.insert(0, size());
  map(std::move(name), permission);
}

Buffer::Buffer(std::shared_ptr<Buffer> parent, uint64_t offset, uint64_t size)
    : device_(parent->device_),
      parent_(std::move(parent)),
      bytes_(parent_->part(offset, size)),
      address_(parent_->address_ + offset) {}

Buffer::~Buffer() {
  if (parent_) return;
  device_.buffers_by_slot_.erase(GlobalMemory::slot_of(address_));
  device_.memory().unmap(address_);
}

void Buffer::map(std::string name, Permission permission) {
  address_ = device_.memory().map(bytes_.data(), size(), std::move(name), permission);
  device_.buffers_by_slot_[GlobalMemory::slot_of(address_)] = this;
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
