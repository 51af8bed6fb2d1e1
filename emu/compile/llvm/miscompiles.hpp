#pragma once

#include "emu/compile/llvm/code_pipeline.hpp"

namespace gcn::compiler {

/// Keeps LLVM 22's back end from the transformations that are known to be wrong, and from no others.
/// docs/compiling.md lists them.
void avoid_miscompiles(CodePipeline& pipeline, bool is_optimised);

}  // namespace gcn::compiler
