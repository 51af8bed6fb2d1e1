#include "emu/profile/banks.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>

#include "emu/state/data_share.hpp"

namespace gcn::profile {

BankRule bank_rule(const isa::Target& target, const emu::AccessShape& access) {
  constexpr std::string_view kHalves = "0000000011111111", kQuarters = "0000111122223333";
  if (!target.lds_groups_lanes_by_width) return {target.lds_banks, kHalves};
  const bool is_load = access.kind == emu::AccessKind::load;
  if (is_load && target.lds_banks == 64 && access.bytes != 12)
    return {64, access.bytes <= 4 ? "0000000000000000" : access.bytes == 8 ? kHalves : "0110100123323223"};
  if (access.bytes <= 4 || (!is_load && access.kind != emu::AccessKind::store)) return {32, kHalves};
  if (access.bytes == 8) return {32, kQuarters};
  return {32, is_load ? "0123103245675476" : "0011223344556677"};
}

BankConflicts conflicts_of(std::span<const LdsRequest> requests, unsigned banks) {
  constexpr unsigned kMostBanks = 64;
  BankConflicts conflicts{.banks = banks};
  uint32_t groups = 0;
  for (const LdsRequest& request : requests) groups |= 1U << request.group;
  for (; groups != 0; groups &= groups - 1) {
    const int group = std::countr_zero(groups);
    std::bitset<2 * emu::kLdsPoolBytes / 4> seen;
    std::array<uint32_t, kMostBanks> dwords_in_bank{};
    uint32_t dwords = 0;
    for (const LdsRequest& request : requests) {
      if (request.group != group) continue;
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
