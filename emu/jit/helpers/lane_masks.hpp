// AVX2 has no mask registers, and a table widens lane bits in one instruction where arithmetic takes three.
#pragma once

#include <array>
#include <cstdint>

namespace gcn::emu::jit {

/// By the bits of eight lanes: a byte of all ones or all zeros for each, to be sign-extended.
inline constexpr std::array<uint64_t, 256> kLaneBytes = [] {
  std::array<uint64_t, 256> table{};
  for (unsigned bits = 0; bits < table.size(); ++bits) {
    for (unsigned lane = 0; lane < 8; ++lane) table[bits] |= (bits >> lane & 1) * (0xffULL << 8 * lane);
  }
  return table;
}();

}  // namespace gcn::emu::jit
