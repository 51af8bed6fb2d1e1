// Finds the buffers that a kernel cannot write. Loads from those race with nothing, so the checker skips
// them.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

#include <set>

#include "emu/compile/llvm/address_spaces.hpp"
#include "emu/compile/llvm/kernels.hpp"
#include "emu/compile/llvm/source_marks.hpp"

namespace gcn::compiler {
namespace {

/// Follows all writes of a kernel, and of the functions that it calls, back to their objects.
class WriteSearch {
 public:
  /// False if it may write through a pointer whose object is not known.
  bool visit(const llvm::Function& function) {
    return !seen_.insert(&function).second ||
           llvm::all_of(llvm::instructions(function),
                        [this](const llvm::Instruction& each) { return visit(each); });
  }

  bool is_written(const llvm::Argument& argument) const { return written_.contains(&argument); }

 private:
  bool visit(const llvm::Instruction& instruction) {
    if (!instruction.mayWriteToMemory() || llvm::isa<llvm::LoadInst, llvm::FenceInst>(instruction))
      return true;
    if (llvm::isa<llvm::StoreInst>(instruction)) return add(*llvm::getLoadStorePointerOperand(&instruction));
    if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction))
      return add(*instruction.getOperand(0));
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    return call != nullptr && visit_call(*call);
  }

  bool visit_call(const llvm::CallInst& call) {
    if (MarkTable::is_placeholder(call) || call.getIntrinsicID() == llvm::Intrinsic::amdgcn_s_barrier ||
        call.getIntrinsicID() == llvm::Intrinsic::amdgcn_wave_barrier)
      return true;
    for (const llvm::Use& argument : call.args()) {
      if (argument->getType()->isPtrOrPtrVectorTy() && !call.onlyReadsMemory(argument.getOperandNo()) &&
          !add(*argument))
        return false;
    }
    const llvm::Function* callee = call.getCalledFunction();
    if (callee == nullptr) return false;
    return callee->isDeclaration() ? call.onlyAccessesInaccessibleMemOrArgMem() : visit(*callee);
  }

  bool add(const llvm::Value& pointer) {
    const unsigned space = pointer.getType()->getPointerAddressSpace();
    if (space == kLocal || space == kPrivate) return true;
    llvm::SmallVector<const llvm::Value*> objects;
    llvm::getUnderlyingObjects(&pointer, objects, nullptr, /*MaxLookup=*/0);
    written_.insert(objects.begin(), objects.end());
    return llvm::all_of(objects, [](const llvm::Value* object) {
      return llvm::isa<llvm::Argument, llvm::AllocaInst, llvm::GlobalVariable>(object);
    });
  }

  std::set<const llvm::Function*> seen_;
  std::set<const llvm::Value*> written_;
};

}  // namespace

void mark_unwritten_arguments(llvm::Module& module) {
  constexpr const char* kQualifiers = "kernel_arg_access_qual";
  for (llvm::Function& kernel : module) {
    const llvm::MDNode* declared = is_kernel(kernel) ? kernel.getMetadata(kQualifiers) : nullptr;
    WriteSearch search;
    if (declared == nullptr || declared->getNumOperands() != kernel.arg_size() || !search.visit(kernel))
      continue;
    llvm::SmallVector<llvm::Metadata*> qualifiers(declared->op_begin(), declared->op_end());
    for (const llvm::Argument& argument : kernel.args()) {
      llvm::Metadata*& qualifier = qualifiers[argument.getArgNo()];
      if (argument.getType()->isPointerTy() && !argument.hasByRefAttr() && !search.is_written(argument) &&
          qualifier == llvm::MDString::get(module.getContext(), "none"))
        qualifier = llvm::MDString::get(module.getContext(), "read_only");
    }
    kernel.setMetadata(kQualifiers, llvm::MDNode::get(module.getContext(), qualifiers));
  }
}

}  // namespace gcn::compiler
