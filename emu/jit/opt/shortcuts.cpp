#include <algorithm>

#include "emu/jit/opt/passes.hpp"

namespace gcn::emu::jit {

Region resolve_shortcuts(const Region& region, const Job& job) {
  Rewriter rewriter(region);
  Builder& ir = rewriter.ir();
  const bool takes_them =
      !job.distrust.has(Guess::shortcut) || (region.has_rare_cases && region.covers_rare_cases);
  Value is_unusual = ir.boolean(false);
  // The steps of one division share theirs.
  List<Value> conditions;
  const auto may_change = [](const Node& node) { return node.op == Op::shortcut || node.op == Op::exit; };
  return rewriter.run(may_change, [&](const Node& node, Value /*old*/) {
    if (node.op == Op::exit) {
      ir.set_instruction(0);
      ir.guard(Guess::shortcut, ir.is_zero(ir.collect(is_unusual)));
    }
    if (node.op != Op::shortcut) return ir.add_node(node);
    if (takes_them && std::ranges::count(conditions, node.operands[0]) == 0)
      is_unusual = ir.bit_or(is_unusual, conditions.emplace_back(node.operands[0]));
    return node.operands[takes_them ? 1 : 2];
  });
}

}  // namespace gcn::emu::jit
