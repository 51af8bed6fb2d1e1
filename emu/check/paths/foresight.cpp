#include "emu/check/paths/foresight.hpp"

#include <algorithm>

#include "emu/analysis/liveness.hpp"
#include "emu/check/paths/path_hazards.hpp"
#include "emu/exec/predecoder.hpp"

namespace gcn::check {
namespace {

/// The kernel's code, behind an instruction that stands for the launch: it sets the work-item ids, in the
/// active lanes alone. That lies one byte before the entry, where no other can.
class CodeWithLaunch final : public emu::InstructionSource {
 public:
  CodeWithLaunch(const emu::FlowGraph& graph, uint64_t entry, uint8_t id_vgprs)
      : graph_(graph),
        start_(entry - 1),
        launch_{.op = isa::Op::v_mov_b32,
                .encoding = isa::Encoding::vop1,
                .size = 1,
                .dst = {.kind = isa::OperandKind::vgpr, .type = isa::Type::b32, .dwords = id_vgprs}} {}

  uint64_t start() const { return start_; }
  const isa::Instruction* instruction_at(uint64_t pc) override {
    const emu::FlowNode* node = graph_.find(pc);
    return pc == start_ ? &launch_ : node != nullptr ? &node->instruction : &end_;
  }

 private:
  const emu::FlowGraph& graph_;
  uint64_t start_;
  isa::Instruction launch_;
  /// Where there is no code, a wave ends or faults.
  isa::Instruction end_{.op = isa::Op::s_endpgm, .encoding = isa::Encoding::sopp, .size = 4};
};

RegisterSet registers_written_first(const emu::FlowGraph& graph, uint64_t entry,
                                    const emu::Dispatch& dispatch) {
  emu::StepSettings settings = emu::step_settings_of(dispatch);
  settings.registers_are_shown = false;
  CodeWithLaunch code(graph, entry, static_cast<uint8_t>(dispatch.registers.item_id_dimensions));
  const emu::LiveRegisters live = emu::Liveness(settings, code).before(code.start());
  static_assert(emu::kScc == kScc);
  RegisterSet dead;
  for (Register id = 0; id <= kScc; ++id) dead.add(live.scalars[id] ? kNoRegister : id);
  for (unsigned number = 0; number < live.vgprs.size(); ++number)
    dead.add(live.vgprs[number] ? kNoRegister : vgpr(number));
  return dead;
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

Foresight Foresight::of(KernelCode& code, uint64_t entry, const emu::Dispatch& dispatch) {
  const emu::FlowGraph& graph = code.graph();
  const emu::StepSettings settings = emu::step_settings_of(dispatch);
  Foresight foresight;
  if (graph.has_indirect_calls() || graph.has_computed_jumps()) return foresight;
  foresight.untouched = RegisterSet::between(0, kRegisterCount);
  for (const auto& [pc, node] : graph.nodes()) foresight.untouched -= code.at(node).facts.touches;

  // That rules out calls, indexed registers, and instructions that are skipped.
  const auto is_plain = [&](const auto& each) {
    return emu::effects_of(each.second.instruction, settings).are_known;
  };
  if (!std::ranges::all_of(graph.nodes(), is_plain)) return foresight;

  foresight.is_free_of_hazards = !has_hazards(code, entry, settings);
  foresight.is_free_of_missing_waits = std::ranges::all_of(
      graph.nodes(), [&](const auto& each) { return is_always_awaited(code, each.second); });
  foresight.written_first = registers_written_first(graph, entry, dispatch);
  return foresight;
}

}  // namespace gcn::check
