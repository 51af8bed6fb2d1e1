// LDS bank conflicts.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "emu/semantics/memory/access.hpp"
#include "isa/codec/target.hpp"

namespace gcn::profile {

/// LDS serves one group of lanes after the other, so lanes conflict only within their group.
struct BankRule {
  static constexpr uint8_t kMostGroups = 8;

  uint32_t banks = 0;
  /// For each four lanes, their group as a digit.
  std::string_view groups;

  uint8_t group_of(unsigned lane) const { return static_cast<uint8_t>(groups[lane / 4] - '0'); }
};

BankRule bank_rule(const isa::Target& target, const emu::AccessShape& access);

/// Bytes of LDS that one lane asks for. Two-address forms make two for each lane.
struct LdsRequest {
  uint32_t address = 0;
  uint8_t bytes = 0;
  uint8_t lane = 0;
  /// Where a second address is served by itself, its groups count on from BankRule::kMostGroups.
  uint8_t group = 0;

  uint32_t first_dword() const { return address / 4; }
  uint32_t last_dword() const { return (address + bytes - 1) / 4; }
};

/// A bank serves one dword in a pass, to any number of lanes of one group.
struct BankConflicts {
  uint32_t banks = 0;
  /// The most distinct dwords that one group asks of one bank.
  uint32_t ways = 0;
  /// What `ways` would be if the same dwords were spread evenly, as those of a wide access can at best be.
  uint32_t least_ways = 0;
  /// The passes of all groups together: as they are, and at best.
  uint32_t passes = 0;
  uint32_t least_passes = 0;

  uint32_t extra_passes() const { return passes - least_passes; }
};

/// For the requests of one execution of one instruction. Addresses may reach twice the size of a pool.
BankConflicts conflicts_of(std::span<const LdsRequest> requests, unsigned banks);

}  // namespace gcn::profile
