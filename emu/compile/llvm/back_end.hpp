// From optimised IR to a relocatable object.
#pragma once

#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string>
#include <vector>

#include "emu/compile/llvm/front_end.hpp"

namespace gcn::compiler {

/// Once, before any IR is made.
void start_back_end();

class BackEnd {
 public:
  BackEnd(llvm::Module& module, const CodeSettings& settings);

  /// The one asked for, unless LLVM would compile the module wrongly with that.
  unsigned safe_object_version() const;
  std::string emit(std::vector<emu::KernelLocals>& locals);

 private:
  llvm::Module& module_;
  const CodeSettings& settings_;
  std::unique_ptr<llvm::TargetMachine> machine_;
};

}  // namespace gcn::compiler
