#include "emu/check/paths/foresight.hpp"

#include <algorithm>
#include <map>

#include "emu/analysis/liveness.hpp"
#include "emu/exec/predecoder.hpp"

namespace gcn::check {
namespace {

/// The kernel's code as the search for live registers is to see it.
///
/// It begins with an instruction that stands for the launch: that sets the work-item ids, in the active lanes
/// alone, and lies one byte before the entry, where no other can.
class CodeWithLaunch final : public emu::InstructionSource {
 public:
  CodeWithLaunch(KernelCode& code, uint64_t entry, uint8_t id_vgprs) : code_(code), start_(entry - 1) {
    replaced_[start_] = {.op = isa::Op::v_mov_b32,
                         .encoding = isa::Encoding::vop1,
                         .size = 1,
                         .dst = {.kind = isa::OperandKind::vgpr, .type = isa::Type::b32, .dwords = id_vgprs}};
  }

  uint64_t start() const { return start_; }

  const isa::Instruction* instruction_at(uint64_t pc) override {
    const emu::FlowNode* node = code_.graph().find(pc);
    // Where there is no code, a wave ends or faults.
    if (node == nullptr)
      return &replaced_.try_emplace(pc, isa::Instruction{.op = isa::Op::s_endpgm}).first->second;
    const isa::Instruction& instruction = node->instruction;
    const bool is_narrow = instruction.dst.is_vgpr() &&
                           code_.at(*node).facts.operation.unit == isa::Unit::vector_alu &&
                           (is_16_bit(instruction.dst.type) || instruction.encoding == isa::Encoding::sdwa);
    if (!is_narrow || may_keep_part_of_result(code_.at(*node).facts, code_.target())) return &instruction;
    // The search takes every narrow result to leave the rest of its register.
    isa::Instruction& wide = replaced_[pc] = instruction;
    wide.dst.type = isa::Type::b32;
    if (wide.encoding == isa::Encoding::sdwa) wide.encoding = isa::Encoding::vop3;
    return &wide;
  }

 private:
  KernelCode& code_;
  uint64_t start_;
  std::map<uint64_t, isa::Instruction> replaced_;
};

RegisterSet registers_written_first(KernelCode& kernel, uint64_t entry, const emu::Dispatch& dispatch) {
  emu::StepSettings settings = emu::step_settings_of(dispatch);
  settings.registers_are_shown = false;
  CodeWithLaunch code(kernel, entry, static_cast<uint8_t>(dispatch.registers.item_id_dimensions));
  const emu::LiveRegisters live = emu::Liveness(settings, code).before(code.start());
  static_assert(emu::kScc == kScc);
  RegisterSet dead;
  for (Register id = 0; id <= kScc; ++id) dead.add(live.scalars[id] ? kNoRegister : id);
  for (unsigned number = 0; number < live.vgprs.size(); ++number)
    dead.add(live.vgprs[number] ? kNoRegister : vgpr(number));
  return dead;
}

/// Whether a wave may go on from there into what the code object does not call code.
bool leads_out_of_code(const emu::FlowNode& node) {
  const isa::Op op = node.instruction.op;
  return (node.next == nullptr && op != isa::Op::s_branch && op != isa::Op::s_endpgm) ||
         (node.target == nullptr && isa::operation(op).immediate == isa::Immediate::branch);
}

bool is_always_awaited(KernelCode& code, const emu::FlowNode& issuer) {
  const WaitPlan& plan = code.at(issuer).waits;
  // Which counter a flat access raises depends on its address.
  bool is_awaited = issuer.instruction.encoding != isa::Encoding::flat;
  if (plan.queue == Queue::none || plan.busy.empty()) return is_awaited;
  code.follow_while_pending(
      issuer, plan.queue, [&](const emu::FlowNode& node, const PendingAccess& progress) {
        is_awaited &= progress.conflict_with(code.at(node).waits) == PendingAccess::Conflict::none &&
                      progress.issued_after + 1 < kMostInFlight;
        return is_awaited;
      });
  return is_awaited;
}

}  // namespace

Foresight Foresight::of(KernelCode& code, uint64_t entry, const emu::Dispatch& dispatch,
                        const std::function<bool(const emu::StepSettings&)>& has_no_hazard) {
  const emu::FlowGraph& graph = code.graph();
  const emu::StepSettings settings = emu::step_settings_of(dispatch);
  Foresight foresight;
  if (graph.has_indirect_calls() || graph.has_computed_jumps()) return foresight;
  // Known effects rule out calls, indexed registers, and instructions that are skipped.
  const auto is_plain = [&](const auto& each) {
    return emu::effects_of(each.second.instruction, settings).are_known &&
           (dispatch.end_of_code != 0 || !leads_out_of_code(each.second));
  };
  if (!std::ranges::all_of(graph.nodes(), is_plain)) return foresight;

  foresight.untouched = RegisterSet::between(0, kRegisterCount);
  for (const auto& [pc, node] : graph.nodes()) foresight.untouched -= code.at(node).facts.touches;
  foresight.is_free_of_hazards = has_no_hazard(settings);
  foresight.is_free_of_missing_waits = std::ranges::all_of(
      graph.nodes(), [&](const auto& each) { return is_always_awaited(code, each.second); });
  foresight.written_first = registers_written_first(code, entry, dispatch);
  return foresight;
}

}  // namespace gcn::check
