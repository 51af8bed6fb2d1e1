// Where LLVM puts each `__local` variable. DWARF cannot tell: it gives all of them the address 0.
#pragma once

#include <llvm/IR/Module.h>

#include <vector>

#include "emu/compile/facts.hpp"

namespace gcn::compiler {

/// The pass amdgpu-lower-module-lds moves the variables into structures with nameless fields. So each
/// kernel gets an instruction for each variable that it reaches, whose operand the pass rewrites with the
/// rest.
class LdsProbes {
 public:
  /// Just before the pass.
  void insert(llvm::Module& module);
  /// Just after it.
  std::vector<emu::KernelLocals> read_and_remove();

 private:
  std::vector<emu::KernelLocals> kernels_;
  /// One for each variable of each kernel, in order.
  std::vector<llvm::Instruction*> probes_;
};

}  // namespace gcn::compiler
