#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>

namespace gcn::host {

/// The pattern's size divides that of the bytes, which is not 0.
inline void fill_with_pattern(std::span<std::byte> bytes, std::span<const std::byte> pattern) {
  std::ranges::copy(pattern, bytes.begin());
  for (size_t done = pattern.size(); done < bytes.size(); done *= 2)
    std::memcpy(&bytes[done], bytes.data(), std::min(done, bytes.size() - done));
}

}  // namespace gcn::host
