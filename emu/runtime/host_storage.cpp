#include "emu/runtime/host_storage.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <cstdlib>

#include "isa/support/error.hpp"

namespace gcn::emu {
namespace {

/// That of OpenCL's widest type, since hosts are handed pointers into a buffer.
constexpr size_t kHostAlignment = 128;

/// Another device of the process may have pages at an address. ThreadSanitizer refuses all of them.
constexpr unsigned kMostPlacesTried = 64;

[[noreturn]] void report_out_of_memory(uint64_t size) {
  throw InputError(fmt::format("out of host memory for a buffer of {} bytes", size));
}

/// Scattered and strided accesses otherwise spend most of their time in the host's page tables.
void ask_for_huge_pages(void* start, size_t size) {
  constexpr size_t kHugePage = size_t{2} << 20;
  if (std::align(kHugePage, kHugePage, start, size) != nullptr)
    madvise(start, size / kHugePage * kHugePage, MADV_HUGEPAGE);
}

}  // namespace

std::shared_ptr<std::byte> allocate_storage(uint64_t size, uint64_t guest_address) {
  // Unlike new, calloc leaves the pages of a large block untouched.
  void* block = size <= AddressSpace::kMaxRegionBytes ? std::calloc(size + kHostAlignment, 1) : nullptr;
  if (block == nullptr) report_out_of_memory(size);
  std::byte* start =
      static_cast<std::byte*>(block) + (guest_address - reinterpret_cast<uintptr_t>(block)) % kHostAlignment;
  ask_for_huge_pages(start, size);
  return {start, [block](std::byte*) { std::free(block); }};
}

std::shared_ptr<std::byte> allocate_host_visible_storage(uint64_t size, AddressSpace& memory) {
  for (unsigned tried = 1;; ++tried) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    void* wanted = reinterpret_cast<void*>(memory.find_room(size, Arena::host_visible));
    // With the gap behind it, so that Linux, which allows a process some 65,000 mappings, merges close ones.
    const size_t mapped = ArenaCursor::closest_pitch(Arena::host_visible, size);
    void* start = mmap(wanted, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) report_out_of_memory(size);
    std::shared_ptr<std::byte> pages(static_cast<std::byte*>(start),
                                     [mapped](std::byte* first) { munmap(first, mapped); });
    if (start == wanted || tried == kMostPlacesTried) {
      ask_for_huge_pages(start, size);
      return pages;
    }
    memory.avoid_recent_room(Arena::host_visible);
  }
}

}  // namespace gcn::emu
