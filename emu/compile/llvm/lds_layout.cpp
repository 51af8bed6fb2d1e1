#include "emu/compile/llvm/lds_layout.hpp"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Local.h>

#include "emu/compile/llvm/address_spaces.hpp"
#include "emu/compile/llvm/kernels.hpp"

namespace gcn::compiler {
namespace {

// clang names the variable `tile` of kernel `k` "k.tile".
emu::LocalVariable describe_local(const llvm::GlobalVariable& variable) {
  const std::string name = variable.getName().str();
  const size_t dot = name.find('.');
  return {.function = dot == std::string::npos ? "" : name.substr(0, dot),
          .name = name.substr(dot + 1),
          .size = static_cast<uint32_t>(variable.getDataLayout().getTypeAllocSize(variable.getValueType()))};
}

std::optional<uint32_t> address_in(const llvm::Instruction& probe) {
  llvm::APInt offset(32, 0);
  const auto* structure = llvm::dyn_cast<llvm::GlobalVariable>(
      probe.getOperand(0)->stripAndAccumulateConstantOffsets(probe.getDataLayout(), offset, true));
  const auto start = structure != nullptr ? structure->getAbsoluteSymbolRange() : std::nullopt;
  if (!start) return std::nullopt;
  return start->getLower().getZExtValue() + offset.getZExtValue();
}

}  // namespace

void LdsProbes::insert(llvm::Module& module) {
  for (llvm::Function& kernel : llvm::make_filter_range(module, is_kernel)) {
    kernels_.push_back({kernel.getName().str()});
    for (llvm::GlobalValue* global : reachable_from({&kernel})) {
      auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(global);
      if (variable == nullptr || variable->getAddressSpace() != kLocal) continue;
      kernels_.back().variables.push_back(describe_local(*variable));
      probes_.push_back(
          new llvm::FreezeInst(variable, "", kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()));
    }
  }
}

std::vector<emu::KernelLocals> LdsProbes::read_and_remove() {
  auto probe = probes_.begin();
  for (emu::KernelLocals& kernel : kernels_) {
    for (emu::LocalVariable& variable : std::exchange(kernel.variables, {})) {
      if (const std::optional<uint32_t> address = address_in(**probe)) {
        variable.offset = *address;
        kernel.variables.push_back(std::move(variable));
      }
      llvm::RecursivelyDeleteTriviallyDeadInstructions(*probe++);
    }
    llvm::sort(kernel.variables, [](const auto& a, const auto& b) { return a.offset < b.offset; });
  }
  return std::move(kernels_);
}

}  // namespace gcn::compiler
