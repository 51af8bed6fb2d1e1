// What compiled code learns as it runs, and how that gets a block compiled again.
#pragma once

#include <cstdint>
#include <set>
#include <unordered_map>
#include <utility>

#include "emu/jit/x86/link.hpp"

namespace gcn::emu::jit {

/// The guesses that have proved wrong, and are not to be made again.
struct Feedback {
  static constexpr unsigned kMostGuardFailures = 3;

  /// The pcs of loads that left too many chunks to the interpreter. They get a helper instead.
  std::set<uint64_t> scattered_loads;
  /// The pc of a block, and a VGPR that has no fixed strides there.
  std::set<std::pair<uint64_t, size_t>> irregular_inputs;
  /// By the pc of an access: how often a strided version with it was given up for other reasons.
  std::unordered_map<uint64_t, unsigned> guard_failures;
};

/// What the fused accesses of one compiled block share.
struct FusedBlock {
  /// How often the block has run. Its own code counts.
  uint64_t runs = 0;
  EntryPoint& start;
  Feedback& feedback;
  Links& links;
  bool is_discarded = false;

  void discard() {
    is_discarded = true;
    links.discard_code(start);
  }
};

}  // namespace gcn::emu::jit
