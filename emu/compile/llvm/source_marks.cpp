#include "emu/compile/llvm/source_marks.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "emu/compile/llvm/kernels.hpp"
#include "emu/compile/llvm/pointer_origins.hpp"

namespace gcn::compiler {
namespace {

void mark_division(llvm::Instruction& division, MarkTable& table) {
  llvm::IRBuilder<> builder(&division);
  llvm::Value* is_zero = builder.CreateIsNull(division.getOperand(1));
  if (const auto* known = llvm::dyn_cast<llvm::Constant>(is_zero); known != nullptr && known->isNullValue())
    return;
  table.add(builder, {.kind = emu::MarkKind::division}, {},
            is_zero->getType()->isVectorTy() ? builder.CreateOrReduce(is_zero) : is_zero);
}

/// A value of `type`, which is no aggregate, with all its bits from `dword`.
llvm::Value* filled_from(llvm::IRBuilder<>& builder, llvm::Type* type, llvm::Value* dword,
                         const llvm::DataLayout& layout) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type))
    return builder.CreateVectorSplat(vector->getNumElements(),
                                     filled_from(builder, vector->getElementType(), dword, layout));
  const uint64_t bits = layout.getTypeSizeInBits(type);
  llvm::Value* number = bits <= 32 ? builder.CreateTrunc(dword, builder.getIntNTy(bits))
                                   : builder.CreateBitCast(builder.CreateVectorSplat(bits / 32, dword),
                                                           builder.getIntNTy(bits));
  return builder.CreateBitOrPointerCast(number, type);
}

/// Member by member, so that the variable can still be split into registers.
void fill(llvm::IRBuilder<>& builder, llvm::Type* type, llvm::Value* place, llvm::Value* dword,
          const llvm::DataLayout& layout) {
  if (!type->isAggregateType()) {
    builder.CreateAlignedStore(filled_from(builder, type, dword, layout), place, llvm::Align(1));
    return;
  }
  const unsigned count = type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
  for (unsigned index = 0; index < count; ++index) {
    fill(builder, llvm::GetElementPtrInst::getTypeAtIndex(type, index),
         builder.CreateConstInBoundsGEP2_32(type, place, 0, index), dword, layout);
  }
}

// The optimiser would take an unset variable to hold whatever suits it. A larger one stays in private
// memory, as all do at -O0, and there the checker sees by itself what was never set.
void mark_variable(llvm::Instruction& lifetime_start, MarkTable& table, const emu::ProgramFacts& facts) {
  constexpr uint64_t kLargestVariable = 512;
  auto* variable = llvm::dyn_cast<llvm::AllocaInst>(lifetime_start.getOperand(0));
  const llvm::DataLayout& layout = lifetime_start.getDataLayout();
  if (variable == nullptr || layout.getTypeAllocSize(variable->getAllocatedType()) > kLargestVariable) return;
  llvm::IRBuilder<> builder(lifetime_start.getNextNode());
  builder.SetCurrentDebugLocation(lifetime_start.getDebugLoc());
  fill(builder, variable->getAllocatedType(), variable,
       table.add_unset(builder, name_in_source(*variable, facts)), layout);
}

}  // namespace

std::vector<llvm::Instruction*> instructions_of(llvm::Module& module) {
  std::vector<llvm::Instruction*> all;
  for (llvm::Function& function : module)
    llvm::append_range(all, llvm::make_pointer_range(llvm::instructions(function)));
  return all;
}

llvm::StringRef library_callee(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && callee->isDeclaration() && callee->getName().starts_with("_Z")
             ? source_name(*callee)
             : "";
}

void mark_values(llvm::Module& module, MarkTable& table, const emu::ProgramFacts& facts) {
  for (llvm::Instruction* instruction : instructions_of(module)) {
    if (instruction->isIntDivRem()) mark_division(*instruction, table);
    const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(instruction);
    if (intrinsic != nullptr && intrinsic->getIntrinsicID() == llvm::Intrinsic::lifetime_start)
      mark_variable(*instruction, table, facts);
  }
}

}  // namespace gcn::compiler
