#include "emu/jit/liveness.hpp"

#include "emu/semantics/scalar/operand.hpp"
#include "isa/codec/operation.hpp"
#include "isa/codec/register_use.hpp"

namespace gcn::emu::jit {
namespace {

constexpr int kLookAhead = 64;

bool has_hidden_effects(const isa::Operation& operation) {
  using enum isa::Op;
  switch (operation.op) {
    case s_nop:
    case s_waitcnt:
    case s_barrier: return false;
    case s_getreg_b32:
    case s_setreg_b32:
    case s_setreg_imm32_b32:
    case s_setvskip:
    case s_set_gpr_idx_on:
    case s_setpc_b64:
    case s_swappc_b64:
    case s_call_b64:
    case s_cbranch_g_fork:
    case s_cbranch_i_fork:
    case s_cbranch_join:
    case s_rfe_b64:
    case s_rfe_restore_b64: return true;
    default: break;
  }
  if (operation.family == isa::Encoding::sopp) return operation.immediate != isa::Immediate::branch;
  return operation.family == isa::Encoding::mimg || operation.name.find("movrel") != std::string_view::npos;
}

bool overwrites_whole_vgprs(const isa::Instruction& instruction) {
  const isa::Operation& operation = isa::operation(instruction.op);
  if (operation.unit != isa::Unit::vector_alu) {
    return operation.memory.action == isa::Action::load && operation.memory.bytes != 0 &&
           operation.memory.half == isa::Half::none && !instruction.tfe;
  }
  return instruction.encoding != isa::Encoding::sdwa && instruction.encoding != isa::Encoding::dpp &&
         instruction.dst.type >= isa::Type::b32 && !operation.traits.mix &&
         instruction.op != isa::Op::v_writelane_b32;
}

/// False if the wave does not have all of the range.
bool add_range(const isa::RegisterRange& range, ScalarSet& scalars, VgprSet& vgprs,
               const StepSettings& settings) {
  if (range.file == isa::RegisterFile::scc) {
    scalars.set(kScc);
    return true;
  }
  const bool is_vector = range.file == isa::RegisterFile::vector;
  if (is_vector ? range.first + range.count > settings.vgprs
                : !has_scalar_registers(range.first, range.count, settings)) {
    return false;
  }
  for (unsigned index = range.first; index < range.first + range.count; ++index) {
    if (is_vector) vgprs.set(index);
    if (!is_vector && index < isa::kScalarFileSize) scalars.set(index);
  }
  return true;
}

}  // namespace

ScalarSet scalar_pair(unsigned first) { return ScalarSet(3) << first; }

Effects Liveness::work_out(const isa::Instruction& instruction, uint64_t pc) const {
  const isa::Operation& operation = isa::operation(instruction.op);
  const isa::RegisterUse use = isa::register_use(settings_.target, instruction);
  Effects effects{.are_known = !has_hidden_effects(operation)};
  VgprSet vector_writes;
  for (const isa::RegisterRange& range : use.reads) {
    effects.are_known &= add_range(range, effects.scalar_reads, effects.vector_reads, settings_);
  }
  for (const isa::RegisterRange& range : use.writes) {
    effects.are_known &= add_range(range, effects.scalar_writes, vector_writes, settings_);
  }
  (overwrites_whole_vgprs(instruction) ? effects.vector_overwrites : effects.vector_reads) |= vector_writes;
  if (instruction.op != isa::Op::s_branch) effects.next = pc + instruction.size;
  if (operation.immediate == isa::Immediate::branch) effects.target = isa::branch_target(instruction, pc);
  return effects;
}

const Effects& Liveness::effects_at(uint64_t pc) {
  const auto [entry, added] = effects_.try_emplace(pc);
  const isa::Instruction* instruction = added ? code_.instruction_at(pc) : nullptr;
  if (instruction != nullptr) entry->second = work_out(*instruction, pc);
  return entry->second;
}

bool Liveness::are_dead(ScalarSet registers, uint64_t pc) {
  int budget = kLookAhead;
  return are_dead(registers, pc, budget);
}

bool Liveness::are_dead(ScalarSet registers, uint64_t pc, int& budget) {
  const Effects& effects = effects_at(pc);
  if (--budget < 0 || !effects.are_known || (effects.scalar_reads & registers).any()) return false;
  registers &= ~effects.scalar_writes;
  if (registers.none()) return true;
  return (!effects.target || are_dead(registers, *effects.target, budget)) &&
         (!effects.next || are_dead(registers, *effects.next, budget));
}

bool Liveness::is_dead_vgpr(unsigned vgpr, uint64_t pc) {
  for (int budget = kLookAhead; budget > 0; --budget) {
    const Effects& effects = effects_at(pc);
    if (!effects.are_known || effects.vector_reads[vgpr] || effects.target) return false;
    if (effects.vector_overwrites[vgpr]) return true;
    if ((effects.scalar_writes & scalar_pair(isa::kExec)).any()) return false;
    pc = *effects.next;
  }
  return false;
}

}  // namespace gcn::emu::jit
