// An access in compiled code mostly goes to the buffer that it went to before, and so need not look it up.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "emu/state/region.hpp"

namespace gcn::emu::jit {

/// What one place in compiled code remembers of that buffer. No address lies in a default one.
struct RecentBuffer {
  /// The high dword that the place expects of its addresses, and leaves out of its sums. It is repeated, so
  /// that it can be compared with those of eight lanes.
  std::array<uint32_t, 8> high_dwords{};
  /// The address of `bytes`, less that high dword.
  uint64_t origin = 0;
  /// The place's access fits at each offset below this.
  uint64_t starts = 0;
  uint64_t size = 0;
  std::byte* bytes = nullptr;

  static RecentBuffer of(const Region& region, uint32_t high_dword, uint32_t access_bytes) {
    return of_range(region, region.address, region.address + region.size, high_dword, access_bytes);
  }

  /// Only the part of the region that has that high dword, for a place that computes in 32 bits.
  static RecentBuffer of_part(const Region& region, uint32_t high_dword, uint32_t access_bytes) {
    const uint64_t first = uint64_t{high_dword} << 32;
    return of_range(region, std::max(region.address, first),
                    std::min(region.address + region.size, first + UINT32_MAX), high_dword, access_bytes);
  }

 private:
  static RecentBuffer of_range(const Region& region, uint64_t begin, uint64_t end, uint32_t high_dword,
                               uint32_t access_bytes) {
    RecentBuffer buffer{.origin = begin - (uint64_t{high_dword} << 32),
                        .starts = end - begin < access_bytes ? 0 : end - begin - access_bytes + 1,
                        .size = end - begin,
                        .bytes = region.host(begin)};
    buffer.high_dwords.fill(high_dword);
    return buffer;
  }
};

}  // namespace gcn::emu::jit
