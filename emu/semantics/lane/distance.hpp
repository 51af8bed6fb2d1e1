// What the v_*sad* operations share.
#pragma once

#include <cstdint>

namespace gcn::emu::lane {

/// The sum of absolute differences of unsigned elements. `masked` leaves out the reference's zeros.
constexpr uint32_t distance_of_elements(uint32_t value, uint32_t reference, uint32_t width, bool masked) {
  const uint32_t mask = UINT32_MAX >> (32 - width);
  uint32_t sum = 0;
  for (uint32_t offset = 0; offset < 32; offset += width) {
    const uint32_t a = value >> offset & mask, b = reference >> offset & mask;
    if (b != 0 || !masked) sum += a < b ? b - a : a - b;
  }
  return sum;
}

}  // namespace gcn::emu::lane
