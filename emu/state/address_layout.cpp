#include "emu/state/address_layout.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include "emu/state/address_space.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::emu {
namespace {

constexpr uint64_t kKiB = uint64_t{1} << 10;
constexpr uint64_t kMiB = uint64_t{1} << 20;
constexpr uint64_t kGiB = uint64_t{1} << 30;
constexpr uint64_t kTiB = uint64_t{1} << 40;

struct ArenaRange {
  uint64_t begin;
  uint64_t end;
  uint64_t widest_stride;
  uint64_t closest_stride;
};

/// By Arena. Linux puts programs, heaps and stacks below 4 GiB or above 64 TiB, and near 21 or 43 TiB in its
/// other layouts. AddressSanitizer leaves a program only what lies above 16 TiB.
constexpr std::array<ArenaRange, 3> kArenas{{{384 * kGiB, kDeviceHeapBegin, 128 * kGiB, kMiB},
                                             {kDeviceHeapEnd, 16 * kTiB, 8 * kGiB, kMiB},
                                             {48 * kTiB, 64 * kTiB, 128 * kGiB, 16 * kKiB}}};

const ArenaRange& range_of(Arena arena) { return kArenas[static_cast<size_t>(arena)]; }

/// Regions begin at multiples of a stride, and at least half of it lies between two of them. The widest is
/// beyond the reach of a 32-bit index of 16-byte elements.
struct Spacing {
  uint64_t below_regions;
  uint64_t stride;
};
constexpr std::array<Spacing, 5> kSpacings{
    {{48, 128 * kGiB}, {256, 8 * kGiB}, {2048, 512 * kMiB}, {16384, 16 * kMiB}, {UINT64_MAX, 0}}};

/// Each lap lies this far beyond the largest region of the one before, and so clear of what that has freed.
constexpr uint64_t kLapShift = 33 * kMiB;

}  // namespace

void reserve_device_addresses_in_host() {
  static std::once_flag once;
  std::call_once(once, [] {
    const uint64_t begin = AddressSpace::kScratchAddress;
    const uint64_t size = range_of(Arena::runtime).end - begin;
    // Past the sanitizers' wrappers of mmap, which would try to track all these bytes.
    syscall(SYS_mmap, begin, size, PROT_NONE,
            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
  });
}

ArenaCursor::ArenaCursor(Arena arena)
    : begin_(range_of(arena).begin),
      end_(range_of(arena).end),
      widest_stride_(range_of(arena).widest_stride),
      closest_stride_(range_of(arena).closest_stride) {}

uint64_t ArenaCursor::closest_pitch(Arena arena, uint64_t size) {
  const uint64_t stride = range_of(arena).closest_stride;
  return round_up(std::max<uint64_t>(size, 1) + stride / 2, stride);
}

void ArenaCursor::begin_next_lap() {
  position_ = 0;
  shift_ += round_up(std::exchange(largest_, 0), kMiB) + kLapShift;
}

std::optional<uint64_t> ArenaCursor::advance(uint64_t size, const RegionMap& live, const RegionMap& freed) {
  for (const Spacing& spacing : kSpacings) {
    if (live_regions >= spacing.below_regions) continue;
    const uint64_t stride = std::clamp(spacing.stride, closest_stride_, widest_stride_);
    if (const std::optional<uint64_t> address = finish_lap(size, stride, live, freed)) return address;
    begin_next_lap();
    if (const std::optional<uint64_t> address = finish_lap(size, stride, live, freed)) return address;
  }
  return std::nullopt;
}

std::optional<uint64_t> ArenaCursor::finish_lap(uint64_t size, uint64_t stride, const RegionMap& live,
                                                const RegionMap& freed) {
  const uint64_t gap = stride / 2;
  const uint64_t shift = shift_ % stride;
  const uint64_t extent = std::max<uint64_t>(size, 1);
  for (uint64_t lowest = std::max(begin_, position_ + gap);;) {
    const uint64_t address = round_up(lowest - shift, stride) + shift;
    if (address + extent > end_) return std::nullopt;
    if (const Region* neighbour = first_overlap(live, address - gap, address + extent + gap)) {
      lowest = neighbour->end() + gap;
    } else if (const Region* former = first_overlap(freed, address, address + extent)) {
      lowest = former->end();
    } else {
      position_ = address + extent;
      largest_ = std::max(largest_, extent);
      return address;
    }
  }
}

}  // namespace gcn::emu
