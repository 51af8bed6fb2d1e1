// The back end's passes, with steps of ours around some of them.
#pragma once

#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/PassInfo.h>

#include <functional>
#include <map>

namespace gcn::compiler {

struct ModuleStep final : llvm::ModulePass {
  using Work = std::function<void(llvm::Module&)>;

  explicit ModuleStep(Work given) : ModulePass(id), work(std::move(given)) {}
  bool runOnModule(llvm::Module& module) override {
    work(module);
    return true;
  }

  static inline char id = 0;
  Work work;
};

/// It must leave the flow graph as it is.
struct MachineStep final : llvm::MachineFunctionPass {
  using Work = std::function<void(llvm::MachineFunction&)>;

  explicit MachineStep(Work given) : MachineFunctionPass(id), work(std::move(given)) {}
  bool runOnMachineFunction(llvm::MachineFunction& function) override {
    work(function);
    return true;
  }
  void getAnalysisUsage(llvm::AnalysisUsage& usage) const override {
    usage.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  static inline char id = 0;
  Work work;
};

class CodePipeline final : public llvm::legacy::PassManager {
 public:
  /// Call it before the target adds its passes. `pass` is a name as for -print-after. Either work may be
  /// null.
  template <class Step>
  void surround(llvm::StringRef pass, const typename Step::Work& before, const typename Step::Work& after) {
    surroundings_[pass] = [=, this](llvm::Pass* surrounded) {
      if (before) PassManager::add(new Step(before));
      PassManager::add(surrounded);
      if (after) PassManager::add(new Step(after));
    };
  }

  void add(llvm::Pass* pass) override {
    const llvm::PassInfo* info = llvm::Pass::lookupPassInfo(pass->getPassID());
    const auto found = surroundings_.find(info != nullptr ? info->getPassArgument() : "");
    found != surroundings_.end() ? found->second(pass) : PassManager::add(pass);
  }

 private:
  std::map<llvm::StringRef, std::function<void(llvm::Pass*)>> surroundings_;
};

}  // namespace gcn::compiler
