// LDS bank conflicts.
#pragma once

#include <cstdint>
#include <span>

namespace gcn::profile {

/// Bytes of LDS that one lane asks for. Two-address forms make two for each lane.
struct LdsRequest {
  uint32_t address = 0;
  uint8_t bytes = 0;
  uint8_t lane = 0;

  uint32_t first_dword() const { return address / 4; }
  uint32_t last_dword() const { return (address + bytes - 1) / 4; }
};

/// A bank serves one dword in a pass, to any number of lanes of one half-wave.
struct BankConflicts {
  /// The most distinct dwords that one half-wave asks of one bank.
  uint32_t ways = 0;
  /// What `ways` would be if the same dwords were spread evenly, as those of a wide access can at best be.
  uint32_t least_ways = 0;
  /// The passes of both half-waves together: as they are, and at best.
  uint32_t passes = 0;
  uint32_t least_passes = 0;

  uint32_t extra_passes() const { return passes - least_passes; }
};

/// For the requests of one execution of one instruction. Addresses may reach twice the size of a pool.
BankConflicts conflicts_of(std::span<const LdsRequest> requests, unsigned banks);

}  // namespace gcn::profile
