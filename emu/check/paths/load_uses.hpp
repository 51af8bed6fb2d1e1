// What becomes of a loaded value. Compilers hoist a load out of its condition and then select, so that lanes
// load what the source never reads.
#pragma once

#include <optional>
#include <vector>

#include "emu/check/paths/kernel_code.hpp"

namespace gcn::check {

/// A v_cndmask_b32 that takes the loaded value, or something computed from it.
struct Select {
  /// In bytes from the load. No branch lies between them, and EXEC is the same.
  uint32_t distance;
  /// The lanes that take it are those that are set in the mask, and not those that are clear.
  bool where_set;
};

/// The selects, in order, if the value that `load` puts in `registers` gets no further but through them. With
/// none, it is never used. The registers of a snippet count as its result.
std::optional<std::vector<Select>> find_only_selects(KernelCode& code, const emu::FlowNode& load,
                                                     const isa::RegisterRange& registers, bool is_snippet);

}  // namespace gcn::check
