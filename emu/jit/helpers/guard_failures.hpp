#pragma once

#include <vector>

#include "emu/jit/frontend/feedback.hpp"
#include "emu/jit/x86/workspace.hpp"

namespace gcn::emu::jit {

/// What a strided version does when a guard fails.
struct GuardFailures {
  /// A global address, and where the workspace has the high dwords and the offsets of its octets.
  struct Address {
    size_t buffer;
    size_t high_slot;
    size_t offset_slot;
    uint32_t bytes_needed;
    bool stores;
  };

  /// Compiled code calls this. It finds the buffers that the addresses now base to. After too many failures,
  /// the block is compiled again.
  static void count(GuardFailures& failures, const Wave& wave, Workspace& workspace);

  FusedBlock& block;
  std::vector<uint64_t> access_pcs;
  std::vector<Address> addresses;
  uint64_t so_far = 0;
};

}  // namespace gcn::emu::jit
