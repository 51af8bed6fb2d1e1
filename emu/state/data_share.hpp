#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>

namespace gcn::emu {

/// The most of any chip; isa::Facts::lds_per_unit says how much of it a chip has.
inline constexpr uint32_t kLdsPoolBytes = 160 * 1024;
inline constexpr uint32_t kGdsBytes = 64 * 1024;

/// The local memory of one compute unit.
struct alignas(64) LdsPool : std::array<std::byte, kLdsPoolBytes> {};

/// The part of a pool that one workgroup owns.
struct LdsWindow {
  uint32_t base = 0;
  /// Rounded up to the chip's granule. This is what clamps accesses.
  uint32_t size = 0;
};

/// One counter of the global wave sync unit, used as a semaphore or as a barrier.
struct GwsResource {
  int64_t counter = 0;
  /// Goes up whenever all waiting waves are released.
  uint32_t releases = 0;
};

/// The data share of the whole device. It lasts from launch to launch.
struct Gds {
  struct Contents {
    alignas(64) std::array<std::byte, kGdsBytes> bytes{};
    std::array<GwsResource, 64> gws{};
  };

  Contents contents;
  /// Held for a whole GDS instruction, which makes it atomic across host threads.
  std::mutex mutex;
};

}  // namespace gcn::emu
