#pragma once

#include <llvm/IR/Module.h>

namespace gcn::compiler {

/// Turns each call of printf into stores of a record: see printf_format.hpp. LLVM's own lowering garbles
/// backslashes, loses each string that is not a literal in the call, and does not say who printed.
void lower_printf(llvm::Module& module);

}  // namespace gcn::compiler
