#include "emu/analysis/liveness.hpp"

#include <utility>
#include <vector>

#include "emu/semantics/scalar/operand.hpp"
#include "isa/codec/operation.hpp"
#include "isa/codec/register_use.hpp"

namespace gcn::emu {
namespace {

constexpr int kLookAhead = 64;
constexpr int kLookAheadForVgprs = 256;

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

bool may_read_inactive_lanes(const isa::Instruction& instruction) {
  const isa::Operation& operation = isa::operation(instruction.op);
  return instruction.encoding == isa::Encoding::dpp || operation.matrix || operation.traits.swaps ||
         operation.traits.scalar_dst || instruction.op == isa::Op::v_writelane_b32 ||
         operation.memory.action == isa::Action::special;
}

/// For an instruction that writes EXEC.
bool only_switches_lanes_off(const isa::Instruction& instruction) {
  const auto is_exec = [](const isa::Operand& operand) {
    return operand.is_scalar() && operand.index == isa::kExec;
  };
  switch (instruction.op) {
    case isa::Op::s_and_saveexec_b64: return !is_exec(instruction.dst);
    case isa::Op::s_and_b64:
      return is_exec(instruction.dst) && (is_exec(instruction.src[0]) || is_exec(instruction.src[1]));
    case isa::Op::s_andn2_b64: return is_exec(instruction.dst) && is_exec(instruction.src[0]);
    default: return false;
  }
}

/// The VGPRs whose new values are not yet read or dead, at one point of one path.
struct Unread {
  /// EXEC has not changed since they were written, so the next write of one ends its life.
  VgprSet under_same_exec;
  /// EXEC has changed, so a write may miss lanes that still hold the value.
  VgprSet under_other_exec;
  /// Overwritten in the lanes that are active now. The value lives on in the others, and is at risk again
  /// once EXEC gains lanes.
  VgprSet covered;

  VgprSet all() const { return under_same_exec | under_other_exec | covered; }

  VgprSet read_by(const RegisterEffects& effects) const {
    if (!effects.are_known) return all();
    return effects.vector_reads & (effects.reads_inactive_lanes ? all() : under_same_exec | under_other_exec);
  }

  Unread after(const RegisterEffects& effects) const {
    const Unread left{under_same_exec & ~effects.vector_overwrites,
                      under_other_exec & ~effects.vector_overwrites,
                      covered | (under_other_exec & effects.vector_overwrites)};
    if (!effects.writes_exec) return left;
    if (effects.switches_lanes_on) return {.under_other_exec = left.all()};
    return {{}, left.under_same_exec | left.under_other_exec, left.covered};
  }

  /// Keeps those that are neither `settled` nor in `seen`, and adds them to that.
  void keep_new(Unread& seen, const VgprSet& settled) {
    for (const auto part : {&Unread::under_same_exec, &Unread::under_other_exec, &Unread::covered}) {
      this->*part &= ~(seen.*part | settled);
      seen.*part |= this->*part;
    }
  }
};

/// False if the wave does not have all of the range.
bool add_range(const isa::RegisterRange& range, ScalarSet& scalars, VgprSet& vgprs,
               const StepSettings& settings) {
  if (range.file == isa::RegisterFile::scc) {
    scalars.set(kScc);
    return true;
  }
  const bool is_vector = range.file == isa::RegisterFile::vector;
  if (is_vector ? !settings.has_vector_registers(range.first, range.count)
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

RegisterEffects Liveness::work_out(const isa::Instruction& instruction, uint64_t pc) const {
  const isa::Operation& operation = isa::operation(instruction.op);
  if (instruction.op == isa::Op::s_endpgm) return {.are_known = !settings_.registers_are_shown};
  const isa::RegisterUse use = isa::register_use(settings_.target, instruction);
  RegisterEffects effects{.are_known = !has_hidden_effects(operation)};
  VgprSet vector_writes;
  for (const isa::RegisterRange& range : use.reads) {
    effects.are_known &= add_range(range, effects.scalar_reads, effects.vector_reads, settings_);
  }
  for (const isa::RegisterRange& range : use.writes) {
    effects.are_known &= add_range(range, effects.scalar_writes, vector_writes, settings_);
  }
  (overwrites_whole_vgprs(instruction) ? effects.vector_overwrites : effects.vector_reads) |= vector_writes;
  effects.reads_inactive_lanes = may_read_inactive_lanes(instruction);
  effects.writes_exec = (effects.scalar_writes & scalar_pair(isa::kExec)).any();
  effects.switches_lanes_on = effects.writes_exec && !only_switches_lanes_off(instruction);
  if (instruction.op != isa::Op::s_branch) effects.next = pc + instruction.size;
  if (operation.immediate == isa::Immediate::branch) effects.target = isa::branch_target(instruction, pc);
  return effects;
}

const RegisterEffects& Liveness::effects_at(uint64_t pc) {
  const auto [entry, added] = effects_.try_emplace(pc);
  const isa::Instruction* instruction = added ? code_.instruction_at(pc) : nullptr;
  if (instruction != nullptr) entry->second = work_out(*instruction, pc);
  return entry->second;
}

const RegisterEffects& Liveness::effects_after(const RegisterEffects& effects) {
  if (effects.of_next == nullptr) effects.of_next = &effects_at(*effects.next);
  return *effects.of_next;
}

bool Liveness::branches_within(int count, uint64_t pc) {
  for (const RegisterEffects* effects = &effects_at(pc); count > 0;
       --count, effects = &effects_after(*effects)) {
    if (effects->target || !effects->next) return true;
  }
  return false;
}

bool Liveness::are_dead(ScalarSet registers, uint64_t pc) {
  int budget = kLookAhead;
  return are_dead(registers, pc, budget);
}

bool Liveness::are_dead(ScalarSet registers, uint64_t pc, int& budget) {
  const RegisterEffects& effects = effects_at(pc);
  if (--budget < 0 || !effects.are_known || (effects.scalar_reads & registers).any()) return false;
  registers &= ~effects.scalar_writes;
  if (registers.none()) return true;
  return (!effects.target || are_dead(registers, *effects.target, budget)) &&
         (!effects.next || are_dead(registers, *effects.next, budget));
}

VgprSet Liveness::live_vgprs(const VgprSet& written, uint64_t pc, bool exec_has_changed) {
  VgprSet live;
  std::unordered_map<uint64_t, Unread> seen;
  std::vector<std::pair<uint64_t, Unread>> open = {
      {pc, exec_has_changed ? Unread{{}, written} : Unread{written}}};
  int budget = kLookAheadForVgprs;
  while (!open.empty()) {
    auto [at, unread] = open.back();
    open.pop_back();
    unread.keep_new(seen[at], live);
    if (unread.all().none()) continue;
    for (const RegisterEffects* effects = &effects_at(at);; effects = &effects_after(*effects)) {
      // A turn can end at a branch, and users can look then.
      const bool gives_up = --budget < 0 || (effects->target && settings_.registers_are_shown);
      live |= gives_up ? unread.all() : unread.read_by(*effects);
      unread = unread.after(*effects);
      if (effects->target) open.emplace_back(*effects->target, unread);
      if (!effects->next || (unread.all() & ~live).none()) break;
    }
  }
  return live;
}

}  // namespace gcn::emu
