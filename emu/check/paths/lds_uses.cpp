#include "emu/check/paths/lds_uses.hpp"

#include <set>
#include <utility>
#include <vector>

#include "emu/analysis/call_stack.hpp"
#include "emu/check/site_facts.hpp"
#include "emu/check/source/source_facts.hpp"

namespace gcn::check {
namespace {

LdsUses lds_uses_of(const isa::Instruction& instruction) {
  const isa::Operation& operation = isa::operation(instruction.op);
  if (instruction.lds || instruction.encoding == isa::Encoding::flat || operation.traits.interpolates ||
      instruction.src[0].is(isa::Special::lds_direct))
    return LdsUses::unknown();
  if (operation.unit != isa::Unit::lds || moves_between_lanes(instruction.op)) return {};
  if (operation.memory.src2) return LdsUses::unknown();
  if (operation.memory.action == isa::Action::load) return LdsUses(emu::AccessKind::load);
  return operation.memory.action == isa::Action::atomic ? LdsUses(emu::AccessKind::atomic)
                                                        : LdsUses::unknown();
}

}  // namespace

LdsUses lds_uses_behind(const emu::FlowNode& barrier, const emu::ProgramFacts& facts) {
  LdsUses uses;
  // With whether the path has passed the mark that says what the next s_barrier orders.
  std::vector paths{std::pair(barrier.next, false)};
  std::set<std::pair<const emu::FlowNode*, bool>> seen;
  while (!paths.empty() && !uses.may_race()) {
    auto [node, is_marked] = paths.back();
    paths.pop_back();
    if (node == nullptr || !seen.emplace(node, is_marked).second) continue;
    const isa::Op op = node->instruction.op;
    const LdsUses own = lds_uses_of(node->instruction);
    if (node->escapes || emu::may_call_or_return(op) || (is_marked && !own.empty()))
      return LdsUses::unknown();
    uses.add(own);
    if (const auto fence = fence_of(facts.mark_at(node->pc));
        fence && fence->kind == SourceFence::Kind::barrier) {
      if (!fence->local) return LdsUses::unknown();
      is_marked = true;
    }
    if (op == isa::Op::s_barrier) {
      if (facts.is_twin && !is_marked) return LdsUses::unknown();
      continue;
    }
    for (const emu::FlowNode* next : node->successors()) paths.emplace_back(next, is_marked);
  }
  return uses;
}

}  // namespace gcn::check
