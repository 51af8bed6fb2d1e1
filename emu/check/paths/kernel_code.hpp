// A kernel's code as it is known without running it. Addresses are the code object's own.
#pragma once

#include <algorithm>
#include <unordered_map>
#include <utility>
#include <vector>

#include "emu/analysis/call_stack.hpp"
#include "emu/analysis/flow_graph.hpp"
#include "emu/check/sync/wait_rules.hpp"
#include "emu/runtime/module.hpp"

namespace gcn::check {

class KernelCode {
 public:
  struct Instruction {
    Instruction(const isa::Target& target, const emu::FlowNode& node)
        : site{node.pc, 0, node.instruction},
          facts(target, site, site.instruction, nullptr),
          waits(facts, target) {}

    emu::Site site;
    SiteFacts facts;
    WaitPlan waits;
  };

  KernelCode(const emu::Module& module, uint64_t entry);

  const isa::Target& target() const { return target_; }
  const emu::FlowGraph& graph() const { return graph_; }
  /// It stays in place.
  const Instruction& at(const emu::FlowNode& node) {
    return instructions_.try_emplace(&node, target_, node).first->second;
  }

  /// Calls visit(node, progress) for each instruction that the access at `issuer` may be in flight at, until
  /// it gives false for a path. A function is taken to wait for all before it returns, as compilers' do.
  template <class Visit>
  void follow_while_pending(const emu::FlowNode& issuer, Queue queue, Visit visit);

 private:
  isa::Target target_;
  emu::FlowGraph graph_;
  std::unordered_map<const emu::FlowNode*, Instruction> instructions_;
};

template <class Visit>
void KernelCode::follow_while_pending(const emu::FlowNode& issuer, Queue queue, Visit visit) {
  // A path on which the access has got further than on another can find nothing new.
  std::unordered_map<const emu::FlowNode*, std::vector<PendingAccess>> seen;
  const auto is_new = [&seen](const emu::FlowNode* node, const PendingAccess& progress) {
    std::vector<PendingAccess>& earlier = seen[node];
    if (std::ranges::any_of(earlier, [&](const PendingAccess& other) { return !progress.is_behind(other); }))
      return false;
    earlier.push_back(progress);
    return true;
  };
  std::vector<std::pair<const emu::FlowNode*, PendingAccess>> paths{
      {issuer.next, PendingAccess::just_issued(at(issuer).waits, queue)}};
  // Breadth first, so that the shortest path mostly comes first.
  for (size_t index = 0; index < paths.size(); ++index) {
    auto [node, progress] = paths[index];
    if (node == nullptr || !is_new(node, progress) || !visit(*node, progress) ||
        !progress.outlasts(at(*node).waits))
      continue;
    if (progress.issued_after >= kMostInFlight) continue;
    if (!emu::is_call(node->instruction.op)) paths.emplace_back(node->next, progress);
    if (node->target != nullptr) paths.emplace_back(node->target, progress);
  }
}

}  // namespace gcn::check
