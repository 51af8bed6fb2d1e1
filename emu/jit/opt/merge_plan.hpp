// Which accesses to buffers can become one, since each lane makes them side by side.
#pragma once

#include <optional>

#include "emu/jit/frontend/frontend.hpp"

namespace gcn::emu::jit {

inline constexpr unsigned kWidestAccess = 16;

struct Merge {
  /// Of one size and pattern, by rising address.
  List<Value> accesses;
  /// They are stores to one address, and only the last is left.
  bool overwrites = false;
  /// For loads: each lane only stores over what it has just loaded, as in `a[k] *= 2`.
  bool is_in_place = false;
};

/// What a plan needs of the addresses of two accesses, and has only seen in the sample wave.
struct Distance {
  Value from;
  Value to;
  uint64_t bytes;
};

struct MergePlan {
  List<Merge> merges;
  List<Distance> distances;
};

/// For an unrolled loop, where a lane may walk through its own stretch of a buffer.
MergePlan plan_for_iterations(const Region& region, const Job& job);
/// For accesses whose addresses differ by constants, as those to the fields of a struct do.
MergePlan plan_for_neighbours(const Region& region, const Job& job);

inline bool is_to_buffer(const Node& node) {
  return (node.op == Op::load || node.op == Op::store) && node.pointee<MemoryAccess>().space == Space::global;
}

}  // namespace gcn::emu::jit
