// A load in a loop over the lanes mostly reads the buffer that it read before, and so need not look it up.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "emu/state/address_space.hpp"
#include "emu/state/workgroup.hpp"

namespace gcn::emu::jit {

/// What one load knows of that buffer. No address lies in a default one.
struct RecentBuffer {
  /// The high dword of the lanes' addresses, repeated. All else holds only for lanes that have it.
  std::array<uint32_t, 8> high_dwords{};
  /// Turns an address without that dword into an offset in the buffer.
  uint64_t to_offset = 0;
  /// A window fits at each offset below this.
  uint64_t window_starts = 0;
  uint64_t size = 0;
  const std::byte* bytes = nullptr;

  static RecentBuffer of(const Region& region, uint32_t high_dword, uint32_t window_bytes) {
    RecentBuffer buffer{.to_offset = (uint64_t{high_dword} << 32) - region.address,
                        .window_starts = region.size < window_bytes ? 0 : region.size - window_bytes + 1,
                        .size = region.size,
                        .bytes = region.bytes};
    buffer.high_dwords.fill(high_dword);
    return buffer;
  }
};

/// The same for an address that goes by rows.
struct RowBuffer {
  /// The address of `bytes`: the first of the buffer that has this high dword.
  uint32_t low = 0;
  uint32_t high = 0;
  /// A row fits at each offset below this.
  uint32_t starts = 0;
  std::byte* bytes = nullptr;
  /// By wave of a workgroup: where its first row was last time. Only prefetching goes by this.
  std::array<uint32_t, kMostWavesInGroup> last_offsets{};
};

/// Most scalar loads read the same arguments in every wave.
struct RecentScalarLoad {
  /// The base address, and where the bytes that were loaded end. Null if there is none yet.
  uint64_t base = 0;
  const std::byte* end = nullptr;
};

}  // namespace gcn::emu::jit
