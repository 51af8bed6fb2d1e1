// LLVM installs no header for AMDGPU's opcodes and registers, so they go by their names here.
#include "emu/compile/llvm/miscompiles.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/KnownBits.h>

namespace gcn::compiler {
namespace {

llvm::StringRef opcode_name(const llvm::MachineInstr& instruction) {
  return instruction.getMF()->getSubtarget().getInstrInfo()->getName(instruction.getOpcode());
}

/// Without its encoding.
llvm::StringRef operation_name(const llvm::MachineInstr& instruction) {
  llvm::StringRef name = opcode_name(instruction);
  if (!name.consume_back("_e64")) name.consume_back("_e32");
  return name;
}

template <class Visit>
void for_each_instruction(llvm::MachineFunction& function, Visit visit) {
  for (llvm::MachineBasicBlock& block : function) llvm::for_each(llvm::make_early_inc_range(block), visit);
}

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

bool is_saturating_carry_operation(const llvm::MachineInstr& instruction) {
  const llvm::StringRef name = opcode_name(instruction);
  return (name == "V_ADD_CO_U32_e64" || name == "V_SUB_CO_U32_e64" || name == "V_SUBREV_CO_U32_e64") &&
         instruction.getOperand(instruction.getNumExplicitOperands() - 1).getImm() != 0;
}

llvm::MCRegister find_vcc(const llvm::MachineFunction& function) {
  const llvm::TargetRegisterInfo& registers = *function.getSubtarget().getRegisterInfo();
  unsigned number = 1;
  while (llvm::StringRef(registers.getName(number)) != "VCC") ++number;
  return number;
}

bool is_or(const llvm::MachineInstr& instruction) {
  return operation_name(instruction) == "V_OR_B32" || operation_name(instruction) == "S_OR_B32";
}

/// si-fold-operands has two faults. An operand more keeps it from each.
void pin_folds(llvm::MachineFunction& function) {
  for_each_instruction(function, [&](llvm::MachineInstr& instruction) {
    // To fold a literal, it takes the short encoding, which has no clamp. It does not where VCC is in use.
    if (is_saturating_carry_operation(instruction))
      instruction.addOperand(llvm::MachineOperand::CreateReg(find_vcc(function), false, /*isImp=*/true));
    // It makes x of `x | -1`, unless the instruction has a further result.
    if (is_or(instruction)) {
      const llvm::Register result =
          function.getRegInfo().cloneVirtualRegister(instruction.getOperand(0).getReg());
      instruction.addOperand(llvm::MachineOperand::CreateReg(result, true, /*isImp=*/true));
    }
  });
}

void unpin_folds(llvm::MachineFunction& function) {
  for_each_instruction(function, [&](llvm::MachineInstr& instruction) {
    if (is_saturating_carry_operation(instruction) ||
        (is_or(instruction) && instruction.operands().end()[-1].getReg().isVirtual()))
      instruction.removeOperand(instruction.getNumOperands() - 1);
  });
}

bool extracts_signed(const llvm::MachineInstr& instruction) {
  const llvm::StringRef name = operation_name(instruction);
  return name == "V_BFE_I32" || name == "V_ASHRREV_I32" || name == "V_ASHRREV_I16";
}

/// Whether si-peephole-sdwa may turn it into the selection of a byte or a word in its users.
bool extracts(const llvm::MachineInstr& instruction) {
  const llvm::StringRef name = operation_name(instruction);
  return extracts_signed(instruction) || name == "V_BFE_U32" || name == "V_LSHRREV_B32" ||
         name == "V_LSHRREV_B16" || name == "V_AND_B32";
}

bool would_be_extended_wrongly(const llvm::MachineInstr& extraction, const llvm::MachineInstr& user) {
  // Of two selections in a row, the pass keeps a sign extension that either of them has.
  if (extracts(user) && (extracts_signed(extraction) || extracts_signed(user))) return true;
  // A 16-bit shift leaves zeros in the upper half, where a selection puts the sign.
  return operation_name(extraction) == "V_ASHRREV_I16" && !operation_name(user).ends_with("16");
}

/// The pass folds an extraction only if every user can take the selection, and a KILL cannot.
void pin_extractions(llvm::MachineFunction& function, std::vector<llvm::MachineInstr*>& pins) {
  for_each_instruction(function, [&](llvm::MachineInstr& instruction) {
    if (!extracts(instruction)) return;
    const llvm::Register result = instruction.getOperand(0).getReg();
    const auto is_at_risk = [&](const auto& user) { return would_be_extended_wrongly(instruction, user); };
    if (llvm::none_of(function.getRegInfo().use_nodbg_instructions(result), is_at_risk)) return;
    pins.push_back(llvm::BuildMI(*instruction.getParent(), std::next(instruction.getIterator()),
                                 llvm::DebugLoc(),
                                 function.getSubtarget().getInstrInfo()->get(llvm::TargetOpcode::KILL))
                       .addReg(result));
  });
}

}  // namespace

void avoid_miscompiles(CodePipeline& pipeline, bool is_optimised) {
  const auto widen_divisions = [=](llvm::Module& module) { keep_divisions_wide(module, is_optimised); };
  if (!is_optimised)
    return pipeline.surround<ModuleStep>("atomic-expand", widen_divisions, keep_carries_apart);
  pipeline.surround<ModuleStep>("codegenprepare", nullptr, keep_carries_apart);
  pipeline.surround<ModuleStep>("amdgpu-codegenprepare", widen_divisions, undo_wide_24_bit_products);
  pipeline.surround<MachineStep>("si-fold-operands", pin_folds, unpin_folds);

  const auto pins = std::make_shared<std::vector<llvm::MachineInstr*>>();
  pipeline.surround<MachineStep>(
      "si-peephole-sdwa", [=](llvm::MachineFunction& function) { pin_extractions(function, *pins); },
      [=](llvm::MachineFunction&) {
        for (llvm::MachineInstr* pin : std::exchange(*pins, {})) pin->eraseFromParent();
      });
}

}  // namespace gcn::compiler
