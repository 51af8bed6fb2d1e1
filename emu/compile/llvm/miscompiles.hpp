#pragma once

#include <llvm/Target/TargetMachine.h>

#include "emu/compile/llvm/code_pipeline.hpp"

namespace gcn::compiler {

/// Keeps LLVM 22's back end from the transformations that are known to be wrong, and from no others.
/// docs/compiling.md lists them.
void avoid_miscompiles(CodePipeline& pipeline, const llvm::TargetMachine& machine);
/// The part of that which works on machine instructions, and not on IR.
void avoid_machine_miscompiles(CodePipeline& pipeline);

}  // namespace gcn::compiler
