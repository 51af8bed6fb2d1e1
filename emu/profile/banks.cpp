#include "emu/profile/banks.hpp"

#include <algorithm>
#include <array>
#include <bitset>

#include "emu/state/data_share.hpp"
#include "emu/state/lanes.hpp"

namespace gcn::profile {

BankConflicts conflicts_of(std::span<const LdsRequest> requests, unsigned banks) {
  constexpr unsigned kMostBanks = 64;
  constexpr unsigned kHalfWave = emu::kWaveSize / 2;
  BankConflicts conflicts;
  for (const unsigned half : {0, 1}) {
    std::bitset<2 * emu::kLdsPoolBytes / 4> seen;
    std::array<uint32_t, kMostBanks> dwords_in_bank{};
    uint32_t dwords = 0;
    for (const LdsRequest& request : requests) {
      if (request.lane / kHalfWave != half) continue;
      for (uint32_t dword = request.first_dword(); dword <= request.last_dword(); ++dword) {
        if (seen[dword]) continue;
        seen[dword] = true;
        ++dwords_in_bank[dword & (banks - 1)];
        ++dwords;
      }
    }
    const uint32_t ways = *std::max_element(dwords_in_bank.begin(), dwords_in_bank.end());
    const uint32_t least = (dwords + banks - 1) / banks;
    conflicts.ways = std::max(conflicts.ways, ways);
    conflicts.least_ways = std::max(conflicts.least_ways, least);
    conflicts.passes += ways;
    conflicts.least_passes += least;
  }
  return conflicts;
}

}  // namespace gcn::profile
