#include "emu/jit/opt/schedule.hpp"

#include <algorithm>

namespace gcn::emu::jit {
namespace {

using Verb = BodyAction::Verb;

/// By node: the last node that needs it, if any does.
std::vector<std::optional<Value>> last_users(const LaneProgram& program, const ProgramResults& results) {
  std::vector<std::optional<Value>> last_user(program.nodes().size());
  for (const Value root : results.roots()) last_user[root] = root;
  for (auto node = static_cast<Value>(last_user.size()); node-- > 0;) {
    if (!last_user[node]) continue;
    for (const Value input : program[node].inputs())
      last_user[input] = std::max(last_user[input].value_or(0), node);
  }
  return last_user;
}

}  // namespace

Schedule schedule_body(const LaneProgram& program, const ProgramResults& results) {
  const std::vector<std::optional<Value>> last_user = last_users(program, results);
  Value guard = results.guard.value_or(0);
  for (Value node = guard; node < last_user.size(); ++node) {
    if (last_user[node] && program[node].form == Node::Form::window_load) guard = node;
  }
  std::vector<std::pair<Value, BodyAction>> placed;
  std::map<uint64_t, Value> free_from;
  for (Value node = 0; node < last_user.size(); ++node) {
    if (program[node].form == Node::Form::vgpr) {
      free_from[program[node].detail] = std::max(last_user[node].value_or(0), guard);
    }
    if (last_user[node] && !program[node].is_in_memory()) placed.push_back({node, {Verb::compute, node}});
  }
  for (const auto& [slot, node] : results.kept) placed.push_back({node, {Verb::keep, node, slot}});
  if (results.guard) placed.push_back({*results.guard, {Verb::guard, *results.guard}});
  for (const Value node : results.loads) placed.push_back({node, {Verb::drop, node}});
  unsigned mask_index = 0;
  for (const auto& [pair, node] : results.masks) {
    placed.push_back({std::max(node, guard), {Verb::collect, node, mask_index++}});
  }
  for (const auto& [vgpr, node] : results.vgprs) {
    placed.push_back({std::max(node, free_from[vgpr]), {Verb::store, node, vgpr}});
  }
  std::stable_sort(placed.begin(), placed.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  Schedule actions;
  actions.reserve(placed.size());
  for (const auto& [position, action] : placed) actions.push_back(action);
  return actions;
}

Schedule schedule_uniform_part(const LaneProgram& program, std::span<const ProgramResults> bodies,
                               size_t& next_slot) {
  enum Need : uint8_t { kNone, kBeforeLoop, kInLoop };
  std::vector<Need> needs(program.nodes().size());
  for (const ProgramResults& results : bodies) {
    for (const Value root : results.roots()) needs[root] = kInLoop;
  }
  for (auto node = static_cast<Value>(needs.size()); node-- > 0;) {
    if (needs[node] == kNone) continue;
    for (const Value input : program[node].inputs()) {
      needs[input] = std::max(needs[input], program[node].is_uniform ? kBeforeLoop : kInLoop);
    }
  }
  Schedule actions;
  for (Value node = 0; node < needs.size(); ++node) {
    if (needs[node] == kNone || !program[node].is_uniform || program[node].is_in_memory()) continue;
    actions.push_back({Verb::compute, node});
    if (needs[node] == kInLoop) actions.push_back({Verb::keep, node, static_cast<unsigned>(next_slot++)});
  }
  return actions;
}

}  // namespace gcn::emu::jit
