// Takes facts from unoptimised IR. The optimiser merges accesses, and infers alignments that the source
// never promised.
#pragma once

#include <llvm/IR/Module.h>

#include "emu/compile/facts.hpp"

namespace gcn::compiler {

/// Adds the atomics, the copies of structures, and the loads and stores, other than private ones, that
/// promise more than byte alignment.
void find_access_facts(const llvm::Module& module, emu::ProgramFacts& facts);

/// Adds what the kernels' arguments point to, where that is a structure or a typedef of numbers.
void find_pointees(const llvm::Module& module, emu::ProgramFacts& facts);

}  // namespace gcn::compiler
