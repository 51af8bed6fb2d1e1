// The nodes that move the data of an access, once its lanes are known to be in range.
#pragma once

#include <optional>
#include <span>

#include "emu/jit/frontend/frontend.hpp"
#include "emu/jit/ir/builder.hpp"

namespace gcn::emu::jit {

/// Hosts scale the index of a load by up to 8 at no cost. Any other becomes an offset in a dword.
inline constexpr uint8_t kMostIndexShift = 3;

/// Where the lanes are in the host's memory: at a pointer, plus a pattern or an index each.
struct Located {
  Value pointer;
  int32_t displacement = 0;
  const Pattern* pattern = nullptr;
  /// Even that of an idle lane must be in range.
  std::optional<Value> indices;
  uint8_t index_shift = 0;
  /// As in MemoryPlace.
  bool may_be_consecutive = false;
  bool is_apart = false;
};

/// The bytes, counted from the address of lane 0, that `move_lanes` touches. A load may read more than it
/// needs.
struct Footprint {
  int64_t begin = 0;
  int64_t end = 0;
};
Footprint footprint_of(const MemoryAccess& access, const Pattern* pattern);

/// Whether a loop over the lanes can make the access, which is a store, without a helper.
bool is_written_in_loop(const Job& job, const MemoryAccess& access, const Pattern* pattern,
                        bool has_all_lanes);

/// Moves `access.bytes` for each lane, and gives the dwords that it has loaded.
List<Value> move_lanes(Builder& ir, const Job& job, const MemoryAccess& access, const Located& place,
                       Value exec, std::span<const Value> data);

/// The same for private memory at one `address`, which may lie anywhere in a dword. `pointer` leads to that
/// dword of lane 0.
List<Value> move_private_bytes(Builder& ir, const Job& job, const MemoryAccess& access, Value pointer,
                               Value address, Value exec, std::span<const Value> data);

/// That of the lanes' dwords at one private address.
const Pattern& private_pattern(Patterns& patterns);
/// From a lane's private dword to its next, in the host's memory.
inline constexpr auto kNextPrivateDword = Scratch::position_of<int32_t>(4, 0);

}  // namespace gcn::emu::jit
