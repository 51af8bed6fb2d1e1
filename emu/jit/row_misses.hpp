#pragma once

#include <vector>

#include "emu/jit/fused_load.hpp"

namespace gcn::emu::jit {

/// What one row version does when a test fails.
struct RowMisses {
  /// A global address, and where the frame has the high dwords and the offsets of its rows.
  struct Address {
    size_t buffer;
    size_t high_slot;
    size_t offset_slot;
    uint32_t bytes_needed;
    bool stores;
  };

  /// Compiled code calls this. It finds the buffers that the addresses now lead to. After too many misses,
  /// the block is compiled again.
  static void count(RowMisses& misses, const Wave& wave, Frame& frame);

  FusedBlock& block;
  std::vector<uint64_t> access_pcs;
  std::vector<Address> addresses;
  uint64_t so_far = 0;
};

}  // namespace gcn::emu::jit
