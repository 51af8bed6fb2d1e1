#include "emu/check/paths/polling.hpp"

#include <map>

namespace gcn::check {
namespace {

using NodePath = std::vector<const emu::FlowNode*>;

/// A loop that only waits is short.
constexpr uint64_t kLongestPollingLoopBytes = 1024;
constexpr size_t kMostNodesSearched = 256;
constexpr size_t kFarthestTest = 24;

bool reads_shared_memory(const isa::Instruction& instruction) {
  const isa::Operation& operation = isa::operation(instruction.op);
  const isa::Action action = operation.memory.action;
  return instruction.dst && (action == isa::Action::load || action == isa::Action::atomic) &&
         instruction.encoding != isa::Encoding::scratch &&
         (operation.unit != isa::Unit::scalar_memory || instruction.glc || action == isa::Action::atomic);
}

bool may_be_spill(const isa::Instruction& instruction) {
  return instruction.encoding == isa::Encoding::scratch ||
         (instruction.encoding == isa::Encoding::mubuf && !instruction.addr64);
}

/// The shortest way from `access` back to it that stores nothing and meets no barrier. It ends with `access`.
NodePath shortest_idle_cycle(const emu::FlowNode& access, bool may_spill) {
  std::map<const emu::FlowNode*, const emu::FlowNode*> came_from;
  NodePath reached{&access};
  for (size_t index = 0; index < std::min(reached.size(), kMostNodesSearched) && !came_from.contains(&access);
       ++index) {
    const emu::FlowNode& node = *reached[index];
    const bool stores = isa::operation(node.instruction.op).memory.action == isa::Action::store &&
                        !(may_spill && may_be_spill(node.instruction));
    if (stores || node.instruction.op == isa::Op::s_barrier) continue;
    for (const emu::FlowNode* next : node.successors()) {
      if (next != nullptr && came_from.try_emplace(next, &node).second) reached.push_back(next);
    }
  }
  if (!came_from.contains(&access)) return {};
  NodePath cycle{&access};
  for (const emu::FlowNode* node = came_from[&access]; node != &access; node = came_from[node])
    cycle.push_back(node);
  std::ranges::reverse(cycle);
  return cycle;
}

/// Whether its result is compared soon after.
bool is_tested(KernelCode& code, const emu::FlowNode& access) {
  RegisterSet holders = code.at(access).facts.writes;
  const auto after = [](const emu::FlowNode& node) { return node.next != nullptr ? node.next : node.target; };
  const emu::FlowNode* node = access.next;
  for (size_t count = 0; node != nullptr && count < kFarthestTest; ++count, node = after(*node)) {
    const SiteFacts& facts = code.at(*node).facts;
    if (!facts.reads.intersects(holders)) {
      holders -= facts.writes;
    } else if (facts.operation.compare.condition != isa::Condition::none) {
      return true;
    } else {
      holders |= facts.writes;
    }
  }
  return false;
}

/// Whether the operands of the access at the cycle's end are the same in every round.
bool has_invariant_operands(KernelCode& code, const NodePath& cycle) {
  const RegisterSet exec = RegisterSet::between(isa::kExec, isa::kExec + 2);
  RegisterSet written;
  for (const emu::FlowNode* node : cycle) written |= code.at(*node).facts.writes;
  // Back from the access, to the values that one round leaves to the next.
  RegisterSet sources = code.at(*cycle.back()).facts.reads;
  for (size_t index = cycle.size() - 1; index-- > 0;) {
    const SiteFacts& facts = code.at(*cycle[index]).facts;
    sources -= exec;
    if (!facts.writes.intersects(sources)) continue;
    sources -= facts.writes;
    sources |= facts.reads;
  }
  sources -= exec;
  return !sources.intersects(written);
}

}  // namespace

std::set<uint64_t> find_polling_accesses(KernelCode& code,
                                         const std::function<bool(uint64_t pc)>& is_volatile) {
  const std::map<uint64_t, emu::FlowNode>& nodes = code.graph().nodes();
  const auto readers_between = [&](uint64_t first, uint64_t last, auto visit) {
    for (auto each = nodes.lower_bound(first); each != nodes.end() && each->first <= last; ++each) {
      if (reads_shared_memory(each->second.instruction) && is_tested(code, each->second)) visit(each->second);
    }
  };
  std::set<const emu::FlowNode*> candidates;
  for (const auto& [pc, node] : nodes) {
    if (node.target == nullptr || pc - node.target->pc > kLongestPollingLoopBytes) continue;
    readers_between(node.target->pc, pc, [&](const emu::FlowNode& access) { candidates.insert(&access); });
  }
  std::set<uint64_t> polling;
  for (const emu::FlowNode* access : candidates) {
    const NodePath cycle = shortest_idle_cycle(*access, is_volatile(access->pc));
    if (cycle.empty() || !has_invariant_operands(code, cycle)) continue;
    // With it goes the copy that compilers peel off before the loop.
    constexpr uint64_t kFarthestCopyBytes = 128;
    readers_between(access->pc - std::min(access->pc, kFarthestCopyBytes), access->pc,
                    [&](const emu::FlowNode& copy) {
                      if (copy.instruction.op == access->instruction.op &&
                          copy.instruction.offset == access->instruction.offset)
                        polling.insert(copy.pc);
                    });
  }
  return polling;
}

}  // namespace gcn::check
