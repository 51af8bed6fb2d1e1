// Which guest addresses regions get. Nothing outside the address space may rely on this.
#pragma once

#include <cstdint>
#include <optional>

#include "emu/state/region.hpp"

namespace gcn::emu {

/// Each has its own range of addresses, so that what is allocated in one never moves a region of another.
enum class Arena : uint8_t {
  /// The user's buffers. The host can have no memory at these addresses.
  buffers,
  /// Code objects, and the segments of launches. Nor can it at these.
  runtime,
  /// Where the host is free to put pages, so that one pointer serves both sides.
  host_visible,
};

/// For what kernels get by `malloc`. No arena has these addresses, and the host can have no memory there.
inline constexpr uint64_t kDeviceHeapBegin = uint64_t{11} << 40;
inline constexpr uint64_t kDeviceHeapEnd = uint64_t{12} << 40;

/// Keeps the host from ever having memory where the device has its own, so that no host pointer passes for
/// a device's. Where that is refused, as under a sanitizer or `ulimit -v`, Linux's habits see to the same.
void reserve_device_addresses_in_host();

/// Hands out the addresses of one arena, in an order that depends only on the calls made.
/// It moves on through the arena and comes round again, so a freed address is not soon reused.
class ArenaCursor {
 public:
  explicit ArenaCursor(Arena arena);

  bool contains(uint64_t address) const { return address - begin_ < end_ - begin_; }

  /// The next place for `size` bytes that is far from the regions in `live` and overlaps none in `freed`.
  /// The more regions the arena has, the closer they move.
  std::optional<uint64_t> advance(uint64_t size, const RegionMap& live, const RegionMap& freed);
  /// Goes back to the start, and from there on to other addresses than in the laps before.
  void begin_next_lap();

  /// From one region of `size` bytes to the next, where they lie closest.
  static uint64_t closest_pitch(Arena arena, uint64_t size);

  uint64_t live_regions = 0;

 private:
  std::optional<uint64_t> finish_lap(uint64_t size, uint64_t stride, const RegionMap& live,
                                     const RegionMap& freed);

  uint64_t begin_;
  uint64_t end_;
  uint64_t widest_stride_;
  uint64_t closest_stride_;
  /// Where the region that was placed last ends. 0 at the start of a lap.
  uint64_t position_ = 0;
  /// How far this lap lies from the first, and the size of its largest region.
  uint64_t shift_ = 0;
  uint64_t largest_ = 0;
};

}  // namespace gcn::emu
