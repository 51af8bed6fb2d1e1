#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>

namespace gcn::host {

/// The pattern's size divides that of the bytes, which is not 0.
inline void fill_with_pattern(std::span<std::byte> bytes, std::span<const std::byte> pattern) {
  std::ranges::copy(pattern, bytes.begin());
  // What has been filled is the source, but only as much of it as stays in the host's cache.
  constexpr size_t kLongestCopy = 16384;
  for (size_t done = pattern.size(), copy = done; done < bytes.size(); done += copy) {
    if (done <= kLongestCopy) copy = done;
    std::memcpy(&bytes[done], bytes.data(), std::min(copy, bytes.size() - done));
  }
}

}  // namespace gcn::host
