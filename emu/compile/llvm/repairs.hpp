// Changes to unoptimised IR that make up for faults of clang and of the device library.
#pragma once

#include <llvm/IR/Module.h>

namespace gcn::compiler {

/// From OpenCL C 2.0 on, clang reaches every private variable through a generic pointer. Unoptimised code
/// would be all flat accesses, and nothing could tell which accesses are private.
void narrow_private_pointers(llvm::Module& module);

/// For `p[i].y = 1`, clang loads the whole vector and stores it again, which undoes what another work-item
/// has stored in `p[i].x` meanwhile.
void store_only_named_components(llvm::Module& module);

/// Before the device library is linked.
void replace_faulty_library_functions(llvm::Module& module);

/// After it is linked. Its mad_sat lets a signed sum overflow, which the optimiser takes for impossible.
void allow_library_overflows(llvm::Module& module);

/// Clang says of its atomics that their memory is the device's own. The library is too old to, and LLVM would
/// make loops of compare-and-swap of them.
void keep_library_atomics_native(llvm::Module& module);

}  // namespace gcn::compiler
