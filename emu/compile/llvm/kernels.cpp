#include "emu/compile/llvm/kernels.hpp"

#include <fmt/core.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace gcn::compiler {
namespace {

constexpr llvm::StringLiteral kBodyPrefix = "__clang_ocl_kern_imp_";
constexpr llvm::StringLiteral kGroupSizeAttribute = "amdgpu-flat-work-group-size";

llvm::CallInst* call_of_body(llvm::Function& kernel) {
  if (kernel.size() != 1) return nullptr;
  for (llvm::Instruction& instruction : kernel.getEntryBlock()) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    if (callee != nullptr && callee->getName().contains(kBodyPrefix) && !callee->isDeclaration()) return call;
  }
  return nullptr;
}

/// The stub copies each argument to the stack and back.
void promote_argument_copies(llvm::Function& stub) {
  std::vector<llvm::AllocaInst*> copies;
  for (llvm::Instruction& instruction : stub.getEntryBlock()) {
    auto* copy = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (copy != nullptr && llvm::isAllocaPromotable(copy)) copies.push_back(copy);
  }
  llvm::DominatorTree dominators(stub);
  llvm::PromoteMemToReg(copies, dominators);
}

void merge_with_body(llvm::Function& kernel, llvm::CallInst& call) {
  llvm::Function& body = *call.getCalledFunction();
  llvm::DISubprogram* subprogram = body.getSubprogram();
  if (subprogram != nullptr) {
    subprogram->replaceLinkageName(nullptr);
    if (const llvm::DISubprogram* own = kernel.getSubprogram())
      subprogram->replaceOperandWith(2, own->getRawName());  // Its name.
  }
  if (!body.hasOneUse()) {
    llvm::ValueToValueMapTy ignored;
    llvm::Function* callable = llvm::CloneFunction(&body, ignored);
    callable->setLinkage(llvm::Function::InternalLinkage);
    callable->removeFnAttr(kGroupSizeAttribute);
    body.replaceUsesWithIf(callable, [&](llvm::Use& use) { return use.getUser() != &call; });
  }
  llvm::stripDebugInfo(kernel);
  promote_argument_copies(kernel);
  // Not by LLVM's inliner, which would also simplify the body, and lose the names of members.
  for (llvm::Argument& parameter : body.args())
    parameter.replaceAllUsesWith(call.getArgOperand(parameter.getArgNo()));
  llvm::BasicBlock& stub = kernel.getEntryBlock();
  body.getEntryBlock().splice(body.getEntryBlock().begin(), &stub, stub.begin(), call.getIterator());
  stub.eraseFromParent();
  kernel.splice(kernel.begin(), &body);
  body.eraseFromParent();
  kernel.setSubprogram(subprogram);
}

const llvm::Instruction* first_use_of(const llvm::Function& function) {
  const llvm::Instruction* first = nullptr;
  for (const llvm::User* user : function.users()) first = llvm::dyn_cast<llvm::Instruction>(user);
  return first;
}

}  // namespace

llvm::SetVector<llvm::GlobalValue*> reachable_from(llvm::ArrayRef<llvm::GlobalValue*> roots) {
  llvm::SetVector<llvm::GlobalValue*> reached;
  llvm::SetVector<llvm::Constant*> constants(roots.begin(), roots.end());
  const auto add_operands = [&](llvm::User& user) {
    for (llvm::Value* operand : user.operands()) {
      auto* constant = llvm::dyn_cast_or_null<llvm::Constant>(operand);
      if (constant != nullptr && !llvm::isa<llvm::ConstantData>(constant)) constants.insert(constant);
    }
  };
  // The list grows on the way.
  for (size_t next = 0; next < constants.size();) {
    llvm::Constant* constant = constants[next++];
    add_operands(*constant);
    if (auto* global = llvm::dyn_cast<llvm::GlobalValue>(constant)) reached.insert(global);
    if (auto* function = llvm::dyn_cast<llvm::Function>(constant))
      llvm::for_each(llvm::instructions(*function), add_operands);
  }
  return reached;
}

llvm::StringRef source_name(const llvm::Function& function) {
  llvm::StringRef name = function.getName();
  size_t length = 0;
  return name.consume_front("_Z") && !name.consumeInteger(10, length) ? name.take_front(length)
                                                                      : function.getName();
}

void merge_kernels_with_bodies(llvm::Module& module) {
  std::vector<llvm::Function*> kernels;
  for (llvm::Function& function : module) {
    if (is_kernel(function)) kernels.push_back(&function);
  }
  for (llvm::Function* kernel : kernels) {
    if (llvm::CallInst* call = call_of_body(*kernel)) merge_with_body(*kernel, *call);
  }
}

void lift_group_limits(llvm::Module& module, emu::GroupFreedom groups) {
  for (llvm::Function& kernel : llvm::make_filter_range(module, is_kernel)) {
    if (groups.large && kernel.getFnAttribute(kGroupSizeAttribute).getValueAsString() == "1,256")
      kernel.addFnAttr(kGroupSizeAttribute, "1,1024");
    if (groups.partial) kernel.addFnAttr("uniform-work-group-size", "false");
  }
}

void remove_uncalled_functions(llvm::Module& module) {
  std::vector<llvm::GlobalValue*> roots;
  for (llvm::GlobalValue& global : module.global_values()) {
    const auto* function = llvm::dyn_cast<llvm::Function>(&global);
    if (function == nullptr || is_kernel(*function)) roots.push_back(&global);
  }
  const auto reached = reachable_from(roots);
  std::vector<llvm::Function*> uncalled;
  for (llvm::Function& function : module) {
    if (!reached.contains(&function)) uncalled.push_back(&function);
  }
  for (llvm::Function* function : uncalled) function->dropAllReferences();
  for (llvm::Function* function : uncalled) {
    function->removeDeadConstantUsers();
    function->eraseFromParent();
  }
}

void allow_recursion(llvm::Module& module, BuildLog& log) {
  const llvm::CallGraph graph(module);
  bool recurses = false;
  for (auto cycle = llvm::scc_begin(&graph); !cycle.isAtEnd(); ++cycle) {
    if (!cycle.hasCycle()) continue;
    recurses = true;
    const llvm::CallGraphNode& caller = *cycle->front();
    const auto call =
        llvm::find_if(caller, [&](const auto& each) { return llvm::is_contained(*cycle, each.second); });
    log.warn(
        llvm::cast<llvm::Instruction>(*call->first),
        fmt::format("this call of '{}' is recursive, which OpenCL C forbids; it runs here, on a stack of "
                    "limited size",
                    source_name(*call->second->getFunction()).str()));
  }
  if (!recurses) return;
  for (llvm::Function& function : module) function.removeFnAttr(llvm::Attribute::NoRecurse);
}

void refuse_missing_services(const llvm::Module& module, BuildLog& log) {
  for (const llvm::Function& function : module) {
    const llvm::StringRef name = function.getName();
    if (!function.isDeclaration() || !name.starts_with("__")) continue;
    if (name.starts_with("__enqueue_kernel"))
      log.error(first_use_of(function), "the device has no enqueue_kernel");
    if (name.contains("read_pipe") || name.contains("write_pipe"))
      log.error(first_use_of(function), "the device has no pipes");
  }
}

void refuse_undefined_functions(const llvm::Module& module, BuildLog& log) {
  for (const llvm::Function& function : module) {
    if (!function.isDeclaration() || function.isIntrinsic() || function.use_empty()) continue;
    // Assembly at file scope may define it.
    if (llvm::StringRef(module.getModuleInlineAsm()).contains(function.getName())) continue;
    log.error(first_use_of(function),
              fmt::format("undefined function '{}'", llvm::demangle(function.getName())));
  }
  log.stop_at_errors();
}

}  // namespace gcn::compiler
