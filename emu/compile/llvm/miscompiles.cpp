#include "emu/compile/llvm/miscompiles.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/KnownBits.h>

namespace gcn::compiler {
namespace {

/// The same value, of which LLVM knows only that 32 bits hold it.
llvm::Value* opaque_dword(llvm::IRBuilder<>& builder, llvm::Value* value, bool is_signed) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType())) {
    for (unsigned index = 0; index < vector->getNumElements(); ++index) {
      llvm::Value* element = opaque_dword(builder, builder.CreateExtractElement(value, index), is_signed);
      value = builder.CreateInsertElement(value, element, index);
    }
    return value;
  }
  llvm::Value* low = builder.CreateTrunc(value, builder.getInt32Ty());
  return builder.CreateIntCast(
      builder.CreateIntrinsic(llvm::Intrinsic::amdgcn_alignbyte, {low, low, builder.getInt32(0)}),
      value->getType(), is_signed);
}

/// Where it takes 24 bits to be enough, LLVM divides with a float's reciprocal, and corrects a quotient that
/// is too small. Past 22 bits it may be too large. Unoptimised code also takes a small negative number for a
/// small unsigned one.
void keep_division_wide(llvm::Instruction& division, bool is_optimised) {
  constexpr unsigned kSafeBits = 22, kNarrowedBits = 25;
  const unsigned width = division.getType()->getScalarSizeInBits();
  if (width < 32 || llvm::isa<llvm::Constant>(division.getOperand(1))) return;
  llvm::Value* dividend = division.getOperand(0);
  const llvm::DataLayout& layout = division.getDataLayout();
  const unsigned unsigned_bits = llvm::computeKnownBits(dividend, layout).countMaxActiveBits();
  const unsigned signed_bits = llvm::ComputeMaxSignificantBits(dividend, layout);
  const bool is_signed =
      division.getOpcode() == llvm::Instruction::SDiv || division.getOpcode() == llvm::Instruction::SRem;
  const unsigned magnitude_bits = is_signed ? signed_bits - 1 : unsigned_bits;
  if (magnitude_bits <= kSafeBits || std::min(unsigned_bits, signed_bits) > 32) return;
  if (is_optimised && width == 32 && signed_bits > kNarrowedBits) return;
  llvm::IRBuilder<> builder(&division);
  division.setOperand(0, opaque_dword(builder, dividend, unsigned_bits > 32));
}

void keep_divisions_wide(llvm::Module& module, bool is_optimised) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (instruction.isIntDivRem()) keep_division_wide(instruction, is_optimised && !function.hasOptNone());
    }
  }
}

/// A 64-bit product of 24-bit factors first loses the masks of its factors, as it ignores their upper bits.
/// With a sum it then becomes v_mad_u64_u32, which does not. A plain product is selected rightly.
void undo_wide_24_bit_products(llvm::Module& module) {
  for (llvm::Function& intrinsic : module) {
    const bool is_signed = intrinsic.getIntrinsicID() == llvm::Intrinsic::amdgcn_mul_i24;
    if (!is_signed && intrinsic.getIntrinsicID() != llvm::Intrinsic::amdgcn_mul_u24) continue;
    if (!intrinsic.getReturnType()->isIntegerTy(64)) continue;
    for (llvm::User* user : llvm::make_early_inc_range(intrinsic.users())) {
      auto* call = llvm::cast<llvm::CallInst>(user);
      llvm::IRBuilder<> builder(call);
      const auto factor = [&](unsigned index) {
        llvm::Value* high = builder.CreateShl(call->getArgOperand(index), 8);
        return builder.CreateIntCast(is_signed ? builder.CreateAShr(high, 8) : builder.CreateLShr(high, 8),
                                     call->getType(), is_signed);
      };
      llvm::Value* first = factor(0);
      call->replaceAllUsesWith(builder.CreateMul(first, factor(1)));
      call->eraseFromParent();
    }
  }
}

bool needs_carry_of_64_bits(const llvm::IntrinsicInst& call) {
  return llvm::is_contained({llvm::Intrinsic::uadd_sat, llvm::Intrinsic::usub_sat,
                             llvm::Intrinsic::uadd_with_overflow, llvm::Intrinsic::usub_with_overflow},
                            call.getIntrinsicID()) &&
         call.getArgOperand(0)->getType()->getScalarSizeInBits() == 64;
}

/// Where one upper half is 0 and the other is a sum, the sum is merged into the step that adds the carry. Its
/// own carry then counts as that of the whole. So the 0 is hidden.
void keep_carries_apart(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      if (call == nullptr || !needs_carry_of_64_bits(*call)) continue;
      for (llvm::Use& operand : call->args()) {
        const bool is_vector = operand->getType()->isVectorTy();
        if (!is_vector && llvm::computeKnownBits(operand, module.getDataLayout()).countMaxActiveBits() > 32)
          continue;
        llvm::IRBuilder<> builder(call);
        llvm::Value* zero = opaque_dword(builder, llvm::Constant::getNullValue(operand->getType()), false);
        operand.set(builder.CreateOr(operand, builder.CreateShl(zero, 32)));
      }
    }
  }
}

/// A scalar count of 64 bits may have to move to the vector ALU. There it needs a saturating sum, which is
/// made a plain one where sums have a carry, so that 0 has 31 leading zeros. Counts of 32 bits are right.
void split_zero_counts(llvm::Module& module) {
  for (llvm::Function& intrinsic : module) {
    const llvm::Intrinsic::ID id = intrinsic.getIntrinsicID();
    if (id != llvm::Intrinsic::ctlz && id != llvm::Intrinsic::cttz) continue;
    if (intrinsic.getReturnType()->getScalarSizeInBits() != 64) continue;
    for (llvm::User* user : llvm::make_early_inc_range(intrinsic.users())) {
      auto* call = llvm::cast<llvm::CallInst>(user);
      llvm::IRBuilder<> builder(call);
      if (call->getArgOperand(1) == builder.getTrue()) continue;  // Its operand is never 0.
      llvm::Type* half = call->getType()->getWithNewBitWidth(32);
      llvm::Value* first = builder.CreateTrunc(call->getArgOperand(0), half);
      llvm::Value* second = builder.CreateTrunc(builder.CreateLShr(call->getArgOperand(0), 32), half);
      if (id == llvm::Intrinsic::ctlz) std::swap(first, second);
      llvm::Value* goes_on = builder.CreateIsNull(first);
      llvm::Value* count =
          builder.CreateBinaryIntrinsic(id, builder.CreateSelect(goes_on, second, first), builder.getFalse());
      count = builder.CreateAdd(count, builder.CreateShl(builder.CreateZExt(goes_on, half), 5));
      call->replaceAllUsesWith(builder.CreateZExt(count, call->getType()));
      call->eraseFromParent();
    }
  }
}

bool is_float_min_or_max(const llvm::Instruction& instruction) {
  using namespace llvm::PatternMatch;
  const auto* select = llvm::dyn_cast<llvm::SelectInst>(&instruction);
  const auto* compare = select != nullptr ? llvm::dyn_cast<llvm::FCmpInst>(select->getCondition()) : nullptr;
  if (compare == nullptr || compare->isEquality() || !select->getType()->getScalarType()->isFloatTy())
    return false;
  return llvm::any_of(select->operands(), [&](llvm::Value* choice) {
    return llvm::any_of(compare->operands(), [&](llvm::Value* compared) {
      return choice == compared || match(choice, m_FNeg(m_Specific(compared))) ||
             match(compared, m_FNeg(m_Specific(choice)));
    });
  });
}

/// A choice by a comparison becomes v_max_legacy_f32 or v_min_legacy_f32, and LLVM crashes as it tries to
/// merge two of those into one with three operands. So a result that may be compared again is hidden.
void keep_legacy_extremes_apart(llvm::Module& module) {
  const auto may_compare = [](const llvm::User* user) {
    return llvm::isa<llvm::FCmpInst, llvm::UnaryOperator, llvm::FreezeInst, llvm::BitCastInst,
                     llvm::ExtractElementInst, llvm::InsertElementInst, llvm::ShuffleVectorInst>(user);
  };
  std::vector<llvm::Instruction*> inner;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (is_float_min_or_max(instruction) && llvm::any_of(instruction.users(), may_compare))
        inner.push_back(&instruction);
    }
  }
  for (llvm::Instruction* select : inner) {
    llvm::IRBuilder<> builder(select->getNextNode());
    builder.SetCurrentDebugLocation(select->getDebugLoc());
    llvm::Value* bits =
        builder.CreateBitCast(select, select->getType()->getWithNewType(builder.getInt32Ty()));
    llvm::Value* hidden = builder.CreateBitCast(opaque_dword(builder, bits, false), select->getType());
    select->replaceUsesWithIf(hidden, [&](const llvm::Use& use) { return use.getUser() != bits; });
  }
}

}  // namespace

void avoid_miscompiles(CodePipeline& pipeline, const llvm::TargetMachine& machine) {
  const bool is_optimised = machine.getOptLevel() != llvm::CodeGenOptLevel::None;
  const bool sums_have_carry = !machine.getMCSubtargetInfo()->checkFeatures("+add-no-carry-insts");
  const auto widen_divisions = [=](llvm::Module& module) { keep_divisions_wide(module, is_optimised); };
  const auto mend_64_bit_operations = [=](llvm::Module& module) {
    keep_carries_apart(module);
    if (sums_have_carry) split_zero_counts(module);
  };
  if (!is_optimised)
    return pipeline.surround<ModuleStep>("atomic-expand", widen_divisions, mend_64_bit_operations);
  const bool has_legacy_extremes = !machine.getMCSubtargetInfo()->checkFeatures("+16-bit-insts");
  pipeline.surround<ModuleStep>("codegenprepare", nullptr, [=](llvm::Module& module) {
    mend_64_bit_operations(module);
    if (has_legacy_extremes) keep_legacy_extremes_apart(module);
  });
  pipeline.surround<ModuleStep>("amdgpu-codegenprepare", widen_divisions, undo_wide_24_bit_products);
  avoid_machine_miscompiles(pipeline);
}

}  // namespace gcn::compiler
