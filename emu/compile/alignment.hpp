#pragma once

#include <string_view>

#include "emu/compile/facts.hpp"

namespace gcn::emu {

/// Adds the atomics, the copies of structures, and the loads and stores, other than private ones, that
/// promise more than byte alignment. `ir` must be unoptimised: the optimiser merges accesses, and infers
/// alignments that the source never promised.
void find_access_facts(std::string_view ir, ProgramFacts& facts);

}  // namespace gcn::emu
