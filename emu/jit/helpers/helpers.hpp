// The functions that compiled code calls for a whole wave, and their arguments. All but those for
// stores and atomics change nothing that the guest could see.
#pragma once

#include <optional>

#include "emu/jit/ir/details.hpp"

namespace gcn::emu::jit {

/// (values, pattern, base, mask): 0 if, in the lanes of the mask, the values are the base plus the pattern.
HelperCall match_call();

// These four give a pointer of the host, or null unless all active lanes are aligned and in range. Those
// that locate lanes have one part: each lane's offset from the pointer, which is 0 for an inactive one.

/// (origin, index, EXEC, end of range, upper half of the index)
HelperCall locate_call(const MemoryAccess& access, bool has_upper_half, uint8_t shift, bool is_signed);
/// (the three operands of a frame, private addresses, EXEC)
HelperCall locate_private_call(const MemoryAccess& access);
/// (the three operands of a frame, one private address): for so many bytes from there, in all lanes.
HelperCall open_private_call(const MemoryAccess& access, uint32_t extent);
/// (the three operands of a frame, one private address, EXEC): for the dword that the address lies in, and
/// the others that the access reaches.
HelperCall open_private_bytes_call(const MemoryAccess& access);

/// (values, the byte offset of the lane that each one reads): one part.
HelperCall shuffle_call();

/// (pointer, offsets, EXEC, data...). `is_consecutive` is a promise about the lanes of each octet.
HelperCall scatter_call(const MemoryAccess& access, bool is_consecutive);
/// The same for an atomic.
HelperCall update_call(const MemoryAccess& access);

/// (what `open_private_bytes_call` gives, the bit of that dword at which the data begins, EXEC, data...)
HelperCall store_private_bytes_call(const MemoryAccess& access);

/// As `scatter_call` for all lanes, or a load with one part. Nothing unless each row of 8, 16 or 32 lanes
/// lies one dword past the row before it.
std::optional<HelperCall> columns_call(const MemoryAccess& access, const Pattern& pattern);

/// For a store with a pattern, on a host that can mask stores.
struct Spread {
  /// (pointer, offsets, EXEC, data, order). Of each row it takes only the first lane's offset.
  HelperCall call;
  /// From that to the row's lowest byte, which the pointer must make up for.
  int32_t displacement = 0;
  /// For each byte or dword from there, the lane that it comes from.
  Lanes order{};
};
/// Nothing unless the rows are alike, and the lanes of each lie within 256 bytes without meeting.
std::optional<Spread> spread_for(const MemoryAccess& access, const Pattern& pattern);

inline constexpr size_t kFirstData = 3;

}  // namespace gcn::emu::jit
