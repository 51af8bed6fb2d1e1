#include "emu/runtime/services/device_heap.hpp"

#include <algorithm>
#include <utility>

#include "isa/support/bytes.hpp"
#include "isa/support/error.hpp"

namespace gcn::emu {
namespace {

/// The root holds the device library's tables, and then the address at which the latest block ends.
constexpr uint64_t kHeapTableBytes = uint64_t{128} << 10;
constexpr uint64_t kHeapRootBytes = kHeapTableBytes + sizeof(uint64_t);

/// `free` finds a slab by rounding an address down to this, and knows a large block by its being on a page.
constexpr uint64_t kSlabBytes = uint64_t{2} << 20;
constexpr uint64_t kHeapPageBytes = 4096;
constexpr uint64_t kFirstBlockAddress = kDeviceHeapBegin + kSlabBytes;

/// A launch hands freed blocks out again only past this, so that the checker seldom sees two owners of one.
constexpr uint64_t kFreedBytesKept = uint64_t{256} << 20;

uint64_t block_alignment(uint64_t size) { return size >= kSlabBytes ? kSlabBytes : kHeapPageBytes; }

}  // namespace

const Buffer* DeviceHeap::find_root() const {
  // A saved launch brings its own.
  const Buffer* found = device_.buffer_at(kDeviceHeapBegin);
  return found != nullptr && found->size() == kHeapRootBytes ? found : nullptr;
}

Buffer& DeviceHeap::root() {
  if (find_root() == nullptr) {
    root_ = std::make_unique<Buffer>(device_, Buffer::At{kDeviceHeapBegin}, kHeapRootBytes,
                                     "the tables of malloc");
    root_->mark_initialised(0, kHeapRootBytes);
  }
  return *device_.buffer_at(kDeviceHeapBegin);
}

uint64_t DeviceHeap::reuse_freed(uint64_t size) {
  const auto found = std::ranges::find_if(state_.freed, [&](const auto& block) {
    return block.second >= size && block.second / 2 < size && block.first % block_alignment(size) == 0;
  });
  if (found == state_.freed.end()) return 0;
  state_.freed_bytes -= found->second;
  state_.live_bytes += found->second;
  return state_.live.insert(state_.freed.extract(found)).position->first;
}

uint64_t DeviceHeap::next_address(uint64_t size, const StoreNotice& before_store) {
  std::byte* const latest_end = &root().bytes()[kHeapTableBytes];
  uint64_t address = std::clamp(load_bytes<uint64_t>(latest_end), kFirstBlockAddress, kDeviceHeapEnd);
  for (bool has_wrapped = false;;) {
    address = round_up(address + kHeapPageBytes, block_alignment(size));
    if (address + size > kDeviceHeapEnd) {
      if (std::exchange(has_wrapped, true)) return 0;
      address = kFirstBlockAddress;
      continue;
    }
    const Region* other = device_.memory().first_overlap(address, size);
    // A debugger that has gone back finds its blocks still there.
    const bool is_from_undone_future = other != nullptr && other->address == address && other->size == size &&
                                       buffers_.contains(address) && !state_.live.contains(address) &&
                                       !state_.freed.contains(address);
    if (other == nullptr || is_from_undone_future) break;
    address = other->end();
  }
  if (before_store) before_store(kDeviceHeapBegin + kHeapTableBytes, sizeof(uint64_t));
  store_bytes(latest_end, address + size);
  return address;
}

uint64_t DeviceHeap::allocate(uint64_t size, const StoreNotice& before_store) {
  if (size == 0 || size > kMaxBytes - state_.live_bytes) return 0;
  if (state_.freed_bytes > kFreedBytesKept) {
    if (const uint64_t address = reuse_freed(size)) return address;
  }
  const uint64_t address = next_address(size, before_store);
  if (address == 0) return 0;
  try {
    if (!buffers_.contains(address)) {
      buffers_.emplace(address, std::make_unique<Buffer>(device_, Buffer::At{address}, size,
                                                         "memory from a kernel's malloc"));
    }
  } catch (const InputError&) {
    return 0;  // The host has no memory left, which malloc says by a null pointer.
  }
  state_.live[address] = size;
  state_.live_bytes += size;
  return address;
}

bool DeviceHeap::release(uint64_t address) {
  const auto found = state_.live.find(address);
  if (found == state_.live.end()) {
    // The blocks that a saved launch brings are not ours to free.
    const Buffer* saved = buffers_.contains(address) ? nullptr : device_.buffer_at(address);
    return saved != nullptr && saved->address() == address && address >= kFirstBlockAddress &&
           address < kDeviceHeapEnd;
  }
  state_.live_bytes -= found->second;
  state_.freed_bytes += found->second;
  state_.freed.insert(state_.live.extract(found));
  return true;
}

void DeviceHeap::end_launch() {
  std::erase_if(buffers_, [&](const auto& entry) { return !state_.live.contains(entry.first); });
  state_.freed.clear();
  state_.freed_bytes = 0;
}

}  // namespace gcn::emu
