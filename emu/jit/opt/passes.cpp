// What is done to a complete LaneProgram before it is emitted.
#include <algorithm>
#include <set>

#include "emu/jit/ir/lane_program.hpp"

namespace gcn::emu::jit {
namespace {

/// By node: how often the results need it. `operands_of` says which operands count.
template <class OperandsOf>
std::vector<uint32_t> count_uses(const std::vector<Node>& nodes, const ProgramResults& results,
                                 OperandsOf operands_of) {
  std::vector<uint32_t> uses(nodes.size());
  for (const Value root : results.roots()) ++uses[root];
  for (size_t node = nodes.size(); node-- > 0;) {
    if (uses[node] == 0) continue;
    for (const Value input : operands_of(nodes[node])) ++uses[input];
  }
  return uses;
}

std::optional<uint8_t> apply_logic(const Node& node, uint8_t a, uint8_t b) {
  if (node.form != Node::Form::instruction) return std::nullopt;
  switch (node.instruction) {
    case Inst::kIdVpand: return a & b;
    case Inst::kIdVpandn: return ~a & b;
    case Inst::kIdVpor: return a | b;
    case Inst::kIdVpxor: return a ^ b;
    default: return std::nullopt;
  }
}

}  // namespace

ProgramResults LaneProgram::copy_from(const LaneProgram& other, const ProgramResults& results,
                                      const std::function<bool(Value)>& is_replaced,
                                      const std::function<Value(Value)>& replacement) {
  std::set<Value> to_replace;
  const std::vector<uint32_t> uses = count_uses(other.nodes_, results, [&](const Node& node) {
    const auto value = static_cast<Value>(&node - other.nodes_.data());
    if (!is_replaced(value)) return node.inputs();
    to_replace.insert(value);
    return std::span<const Value>();
  });
  std::vector<Value> replaced(uses.size());
  for (Value old = 0; old < uses.size(); ++old) {
    if (uses[old] == 0) continue;
    Node node = other.nodes_[old];
    for (size_t k = 0; k < node.operand_count; ++k) node.operands[k] = replaced[node.operands[k]];
    replaced[old] = to_replace.contains(old) ? replacement(old) : intern(node);
  }
  return results.renumbered(replaced);
}

std::set<unsigned> LaneProgram::leave_out_inversions(ProgramResults& results) const {
  std::set<unsigned> inverted;
  for (auto& [pair, node] : results.masks) {
    if (const std::optional<Value> inverse = inverse_of(node)) {
      node = *inverse;
      inverted.insert(pair);
    }
  }
  return inverted;
}

ProgramResults LaneProgram::resolve_shortcuts(ProgramResults results, bool take) {
  const auto is_shortcut = [](const Node& node) { return node.form == Node::Form::shortcut; };
  if (std::ranges::none_of(nodes_, is_shortcut)) return results;
  const std::vector<uint32_t> uses = count_uses(nodes_, results, [&](const Node& node) {
    if (!is_shortcut(node)) return node.inputs();
    return take ? node.inputs().last(2) : node.inputs().first(1);
  });

  std::vector<Value> replaced(uses.size());
  std::set<Value> guarded;
  Value guard = qwords(UINT64_MAX);
  for (Value old = 0; old < uses.size(); ++old) {
    if (uses[old] == 0) continue;
    Node node = nodes_[old];
    for (size_t k = 0; k < node.operand_count; ++k) node.operands[k] = replaced[node.operands[k]];
    if (is_shortcut(node)) {
      replaced[old] = node.operands[take ? 1 : 0];
      if (take && guarded.insert(node.operands[2]).second) guard = bit_and(guard, node.operands[2]);
    } else if (node.is_in_memory()) {
      replaced[old] = old;
    } else {
      // A copy, not a shared node: the nodes keep their order, and each version can be changed alone.
      replaced[old] = static_cast<Value>(nodes_.size());
      nodes_.push_back(node);
    }
  }
  results = results.renumbered(replaced);
  if (!is_all(guard, UINT64_MAX)) results.guard = guard;
  return results;
}

void LaneProgram::prepare_for_emission(ProgramResults& results) {
  // A moved VGPR must be read before any store, if it is overwritten too.
  for (auto& [vgpr, node] : results.vgprs) {
    if (nodes_[node].form == Node::Form::vgpr && results.vgprs.contains(nodes_[node].detail))
      node = apply(Inst::kIdVmovaps, {node});
  }
  if (host_.avx512) fuse_logic(results);
}

/// Two bitwise operations become one vpternlog, where only the second needs the first.
void LaneProgram::fuse_logic(const ProgramResults& results) {
  constexpr std::array<uint8_t, 3> kColumns = {0xf0, 0xcc, 0xaa};
  const std::vector<uint32_t> uses =
      count_uses(nodes_, results, [](const Node& node) { return node.inputs(); });
  for (Value value = 0; value < uses.size(); ++value) {
    Node& outer = nodes_[value];
    for (size_t k = 0; k < 2 && uses[value] != 0 && apply_logic(outer, 0, 0); ++k) {
      const Node& inner = nodes_[outer.operands[k]];
      const std::optional<uint8_t> column = apply_logic(inner, kColumns[0], kColumns[1]);
      if (!column || uses[outer.operands[k]] != 1 || inner.is_uniform != outer.is_uniform) continue;
      outer.detail =
          *(k == 0 ? apply_logic(outer, *column, kColumns[2]) : apply_logic(outer, kColumns[2], *column));
      outer.operands = {inner.operands[0], inner.operands[1], outer.operands[1 - k]};
      outer.operand_count = 3;
      outer.instruction = Inst::kIdVpternlogq;
    }
  }
}

void LaneProgram::move_to_slot(Value value, size_t slot) {
  nodes_[value] = {.form = Node::Form::slot, .is_uniform = true, .detail = slot};
}

}  // namespace gcn::emu::jit
