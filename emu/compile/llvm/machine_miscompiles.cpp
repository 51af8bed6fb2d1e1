// LLVM installs no header for AMDGPU's opcodes and registers, so they go by their names here.
#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/IR/InlineAsm.h>

#include "emu/compile/llvm/miscompiles.hpp"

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

/// machine-sink moves a load past a fence, and so past a barrier, unless a store stands between them too.
void pin_loads(llvm::MachineFunction& function, std::vector<llvm::MachineInstr*>& pins) {
  for_each_instruction(function, [&](llvm::MachineInstr& instruction) {
    if (opcode_name(instruction) != "ATOMIC_FENCE") return;
    pins.push_back(llvm::BuildMI(*instruction.getParent(), instruction, llvm::DebugLoc(),
                                 function.getSubtarget().getInstrInfo()->get(llvm::TargetOpcode::INLINEASM))
                       .addExternalSymbol("")
                       .addImm(llvm::InlineAsm::Extra_MayStore));
  });
}

}  // namespace

void avoid_machine_miscompiles(CodePipeline& pipeline) {
  pipeline.surround<MachineStep>("si-fold-operands", pin_folds, unpin_folds);

  const auto pins = std::make_shared<std::vector<llvm::MachineInstr*>>();
  const auto unpin = [=](llvm::MachineFunction& /*function*/) {
    for (llvm::MachineInstr* pin : std::exchange(*pins, {})) pin->eraseFromParent();
  };
  pipeline.surround<MachineStep>(
      "si-peephole-sdwa", [=](llvm::MachineFunction& function) { pin_extractions(function, *pins); }, unpin);
  pipeline.surround<MachineStep>(
      "machine-sink", [=](llvm::MachineFunction& function) { pin_loads(function, *pins); }, unpin);
}

}  // namespace gcn::compiler
