#pragma once

#include <string_view>
#include <vector>

#include "emu/compile/facts.hpp"

namespace gcn::emu {

/// The loads and stores, other than private ones, that promise more than byte alignment. `ir` must be
/// unoptimised: the optimiser merges accesses, and infers alignments that the source never promised.
std::vector<AlignmentPromise> find_alignment_promises(std::string_view ir);

}  // namespace gcn::emu
