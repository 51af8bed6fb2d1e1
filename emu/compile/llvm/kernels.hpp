// A module's kernels, and the functions that they call.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

#include "emu/compile/llvm/build_log.hpp"

namespace gcn::compiler {

inline bool is_kernel(const llvm::Function& function) {
  return function.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL && !function.isDeclaration();
}

/// The functions and variables that `roots` name, themselves or through others, and the roots.
llvm::SetVector<llvm::GlobalValue*> reachable_from(llvm::ArrayRef<llvm::GlobalValue*> roots);

/// The name of a function in the source: "vload4" for _Z6vload4mPKf.
llvm::StringRef source_name(const llvm::Function& function);

/// clang makes of each kernel a stub, and a body that other kernels can call. Left so, the body is compiled
/// twice, and debuggers and findings show a call that the source does not have.
void merge_kernels_with_bodies(llvm::Module& module);
/// clang has no option for either limit.
void lift_group_limits(llvm::Module& module, emu::GroupFreedom groups);
/// Nothing links against a code object, so only what kernels reach is worth compiling.
void remove_uncalled_functions(llvm::Module& module);
/// OpenCL C forbids recursion, but clang accepts it, and would give it a stack of one frame. This warns.
void allow_recursion(llvm::Module& module, BuildLog& log);

/// What a kernel launch does not give of OpenCL 2.0.
void refuse_missing_services(const llvm::Module& module, BuildLog& log);
void refuse_undefined_functions(const llvm::Module& module, BuildLog& log);

}  // namespace gcn::compiler
