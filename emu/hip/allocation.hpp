// The memory that a HIP program has allocated or registered, and what its pointers point to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "emu/runtime/buffer.hpp"

namespace gcn::hip {

inline constexpr size_t kPitchAlignment = 256;

/// What stream-ordered allocations are counted in. No memory is kept for reuse, which would hide its use
/// after a free.
struct Pool {
  uint64_t used = 0;
  uint64_t most_used = 0;
  uint64_t most_reserved = 0;
  uint64_t limit = 0;
  /// By hipMemPoolAttr. They tune a reuse that does not happen.
  std::map<int, uint64_t> settings{{1, 1}, {2, 1}, {3, 1}, {4, 0}};
};

struct Allocation {
  enum class Kind : uint8_t { device, pinned, registered, managed };

  /// What hipMemAdvise and hipMemPrefetchAsync have said of a page. There is nowhere to move it to.
  struct Advice {
    static constexpr int kNoDevice = -2;

    bool is_read_mostly = false;
    bool is_coarse_grained = false;
    bool is_accessed_by_device = false;
    bool is_accessed_by_host = false;
    int preferred_device = kNoDevice;
    int prefetched_to = kNoDevice;

    bool operator==(const Advice&) const = default;
  };

  uint64_t address() const { return buffer->address(); }
  void* pointer() const { return reinterpret_cast<void*>(address()); }

  Kind kind;
  std::shared_ptr<emu::Buffer> buffer;
  /// As asked for. The buffer has --pad-buffers more.
  size_t size;
  unsigned flags;
  uint64_t id;
  /// Of a variable of the program, which cannot be freed.
  bool is_static = false;
  std::shared_ptr<Pool> pool{};
  /// By page.
  std::map<uint64_t, Advice> advice{};
};

/// After the current call, and where that was made.
std::string name_for_allocation();
/// Throws if there is not enough memory.
std::shared_ptr<Allocation> allocate(Allocation::Kind kind, size_t size, unsigned flags = 0);
/// Over the host's own memory, at the same address.
std::shared_ptr<Allocation> register_host_memory(Allocation::Kind kind, std::span<std::byte> memory,
                                                 unsigned flags, std::string name);
/// Its memory goes when nothing else holds it.
void forget(const Allocation& allocation);
void forget_all_allocations();
/// Of device memory.
uint64_t allocated_bytes();

/// Whether the device hands out such addresses, in use or not.
bool is_in_devices_range(uint64_t address);
/// Whether the process has pages for all of the range, that are not HIP's.
bool is_hosts_memory(const void* pointer, size_t size);
/// The one that holds the address, or null.
std::shared_ptr<Allocation> allocation_at(const void* pointer);
/// The one that begins there. Throws, saying what the pointer is instead.
std::shared_ptr<Allocation> allocation_to_free(const void* pointer);

/// Bytes that a copy or a fill reads or writes.
struct Place {
  std::byte* bytes = nullptr;
  /// 0 for pageable memory of the host, which kernels cannot reach.
  uint64_t address = 0;
  bool is_hosts = true;
  /// It knows which of its bytes are initialised. Null for pageable memory and for variables.
  std::shared_ptr<emu::Buffer> buffer{};
  /// Of bytes that are neither the host program's nor the device's.
  std::shared_ptr<void> owner{};
};

/// Throws if the pointer is the device's, and the range is not all in one allocation or code object.
Place place_of(const void* pointer, size_t size, const char* role);

}  // namespace gcn::hip
