#include "emu/semantics/memory/transpose.hpp"

#include <array>

namespace gcn::emu {

void transpose_elements(std::span<Lanes> registers, unsigned element_bits) {
  __extension__ using Packed = unsigned __int128;
  constexpr unsigned kRowLanes = 16;
  const auto elements_per_lane = static_cast<unsigned>(32 * registers.size() / element_bits);
  const Packed element_mask = (Packed{1} << element_bits) - 1;

  std::array<Packed, kWaveSize> read{};
  for (unsigned lane = 0; lane < kWaveSize; ++lane) {
    for (size_t dword = 0; dword < registers.size(); ++dword)
      read[lane] |= Packed{registers[dword][lane]} << 32 * dword;
  }
  for (unsigned lane = 0; lane < kWaveSize; ++lane) {
    const unsigned column = lane % kRowLanes;
    Packed result = 0;
    for (unsigned line = 0; line < elements_per_lane; ++line) {
      // The row's lanes hold the matrix line after line.
      const unsigned index = line * kRowLanes + column;
      const Packed holder = read[lane - column + index / elements_per_lane];
      result |= (holder >> index % elements_per_lane * element_bits & element_mask) << line * element_bits;
    }
    for (size_t dword = 0; dword < registers.size(); ++dword)
      registers[dword][lane] = static_cast<uint32_t>(result >> 32 * dword);
  }
}

}  // namespace gcn::emu
