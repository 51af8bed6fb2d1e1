#include "emu/hip/allocation.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <iterator>

#include "emu/hip/call_site.hpp"
#include "emu/hip/device.hpp"
#include "emu/hip/module.hpp"
#include "isa/support/error.hpp"

namespace gcn::hip {
namespace {

struct Allocations {
  std::map<uint64_t, std::shared_ptr<Allocation>> by_address;
  uint64_t device_bytes = 0;
  uint64_t last_id = 0;
};

Allocations& allocations() {
  static Allocations all;
  return all;
}

std::shared_ptr<Allocation> remember(Allocation allocation) {
  Allocations& all = allocations();
  allocation.id = ++all.last_id;
  if (allocation.kind == Allocation::Kind::device) all.device_bytes += allocation.size;
  const uint64_t address = allocation.address();
  return all.by_address[address] = std::make_shared<Allocation>(std::move(allocation));
}

/// For a pointer into no allocation. The device must be locked.
[[noreturn]] void refuse_stray_pointer(uint64_t address, size_t size, const char* role) {
  const emu::AddressSpace& memory = device().memory();
  const bool was_freed = memory.freed_at(address) != nullptr;
  throw Error{Status::InvalidValue,
              fmt::format("{} {:#x} is {}", role, address, memory.describe(address, size)), was_freed};
}

}  // namespace

std::string name_for_allocation() {
  const std::string& site = describe_call_site();
  return fmt::format("the {}{}{}", current_call(), site.empty() ? "" : " ", site);
}

bool is_in_devices_range(uint64_t address) {
  const auto holds = [&](emu::Arena arena) { return emu::ArenaCursor(arena).contains(address); };
  return holds(emu::Arena::buffers) || holds(emu::Arena::runtime) || holds(emu::Arena::host_visible) ||
         (address >= emu::kDeviceHeapBegin && address < emu::kDeviceHeapEnd);
}

bool is_hosts_memory(const void* pointer, size_t size) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  const uintptr_t into_page = address % sysconf(_SC_PAGESIZE);
  return !is_in_devices_range(address) && size < emu::AddressSpace::kEnd &&
         msync(reinterpret_cast<void*>(address - into_page), into_page + size, MS_ASYNC) == 0;
}

std::shared_ptr<Allocation> allocate(Allocation::Kind kind, size_t size, unsigned flags) try {
  host::Runtime& runtime = host::Runtime::get();
  const bool is_device = kind == Allocation::Kind::device;
  const uint64_t total = runtime.settings().global_memory_for_hip();
  const uint64_t free = total - (is_device ? allocations().device_bytes : 0);
  require(size <= free, Status::OutOfMemory,
          "{} bytes are asked for, and {} of {} are free; see --global-mem", size, free, total);
  const std::string name = name_for_allocation();
  return remember({kind, runtime.make_on_device([&] {
                     auto buffer = std::make_shared<emu::Buffer>(
                         device(), size + runtime.settings().buffer_padding, name,
                         emu::Permission::read_write,
                         is_device ? emu::Arena::buffers : emu::Arena::host_visible);
                     // The host's own stores cannot be seen.
                     if (!is_device) buffer->mark_initialised(0, buffer->size());
                     return buffer;
                   }),
                   size, flags});
} catch (const InputError& error) {
  throw Error{Status::OutOfMemory, error.what()};
}

std::shared_ptr<Allocation> register_host_memory(Allocation::Kind kind, std::span<std::byte> memory,
                                                 unsigned flags, std::string name) try {
  const emu::Buffer::At place = emu::Buffer::At::host_address_of(memory.data());
  const auto lock = host::Runtime::get().lock_device();
  if (const emu::Region* taken = device().memory().first_overlap(place.address, memory.size()))
    throw Error{Status::HostMemoryAlreadyRegistered, "the memory overlaps that of " + taken->name};
  const auto make = [&] { return std::make_shared<emu::Buffer>(device(), place, memory, std::move(name)); };
  return remember({kind, host::Runtime::get().make_on_device(make), memory.size(), flags});
} catch (const InputError& error) {
  throw Error{Status::InvalidValue, error.what()};
}

void forget(const Allocation& allocation) {
  Allocations& all = allocations();
  const auto gone = all.by_address.extract(allocation.address());
  if (gone.empty()) return;
  if (allocation.kind == Allocation::Kind::device) all.device_bytes -= allocation.size;
  if (allocation.pool) allocation.pool->used -= allocation.size;
}

void forget_all_allocations() {
  for (const auto& [address, allocation] : std::map(allocations().by_address)) {
    if (!allocation->is_static) forget(*allocation);
  }
}

uint64_t allocated_bytes() { return allocations().device_bytes; }

std::shared_ptr<Allocation> allocation_at(const void* pointer) {
  map_managed_variables();
  const auto address = reinterpret_cast<uint64_t>(pointer);
  const auto next = allocations().by_address.upper_bound(address);
  if (next == allocations().by_address.begin()) return nullptr;
  const std::shared_ptr<Allocation>& found = std::prev(next)->second;
  return address - found->address() < found->size ? found : nullptr;
}

std::shared_ptr<Allocation> allocation_to_free(const void* pointer) {
  std::shared_ptr<Allocation> found = allocation_at(pointer);
  if (found && found->pointer() == pointer && !found->is_static) return found;
  const auto address = reinterpret_cast<uint64_t>(pointer);
  require(found || is_in_devices_range(address), Status::InvalidValue, "{} is no pointer that HIP has given",
          pointer);
  const auto lock = host::Runtime::get().lock_device();
  refuse_stray_pointer(address, 1, "the pointer");
}

Place place_of(const void* pointer, size_t size, const char* role) {
  require(pointer != nullptr, Status::InvalidValue, "{} is null", role);
  const auto address = reinterpret_cast<uint64_t>(pointer);
  const Place pageable{static_cast<std::byte*>(const_cast<void*>(pointer))};
  if (const std::shared_ptr<Allocation> found = allocation_at(pointer)) {
    const uint64_t offset = address - found->address();
    if (size <= found->size - offset)
      return {&found->buffer->bytes()[offset], address, found->kind != Allocation::Kind::device,
              found->buffer};
    // A program may register a part of what it then copies whole.
    if (found->kind == Allocation::Kind::registered) return pageable;
  } else if (!is_in_devices_range(address)) {
    return pageable;
  }
  const auto lock = host::Runtime::get().lock_device();
  // What is left are variables, the heap of kernels, and mistakes.
  const emu::Region* region = allocation_at(pointer) ? nullptr : device().memory().find(address, size);
  if (region == nullptr) refuse_stray_pointer(address, size, role);
  return {region->host(address), address, false};
}

}  // namespace gcn::hip
