// Compilers use v_mad_u64_u32 for sums of dwords, with anything at all in the upper half of the addend.
#include <algorithm>

#include "emu/jit/opt/passes.hpp"

namespace gcn::emu::jit {
namespace {

bool is_sum_of_product(const Region& region, const Node& node) {
  const auto is_product = [&](Value term) {
    return region[term].op == Op::multiply_wide || region[term].op == Op::shift_left;
  };
  return node.is_on_integers(Op::add) && node.varies && std::ranges::any_of(node.used(), is_product);
}

Value low_dword_of(Builder& ir, Value value) {
  const Node node = ir[value];
  const Value a = node.operands[0], b = node.operands[1];
  if (node.op == Op::multiply_wide) return ir.make(Op::multiply, Type::dword, {a, b});
  if (node.op == Op::shift_left && ir.op_of(a) == Op::extend && ir.constant_of(b).value_or(32) < 32)
    return ir.shift_left(ir.low(a), *ir.constant_of(b));
  return ir.low(value);
}

}  // namespace

bool may_be_narrowed(const Region& region, const Node& node) {
  return node.op == Op::low && is_sum_of_product(region, region[node.operands[0]]);
}

Region narrow(const Region& region, const Job& /*job*/) {
  Rewriter rewriter(region);
  NodeFlags is_needed_whole(region.size());
  for (Value value = region.size(); value-- > 0;) {
    const Node& node = region[value];
    if (!rewriter.is_needed()[value] || node.op == Op::low) continue;
    for (const Value operand : node.used()) is_needed_whole[operand] = true;
  }
  Builder& ir = rewriter.ir();
  const auto may_change = [&](const Node& node) { return may_be_narrowed(region, node); };
  return rewriter.run(may_change, [&](const Node& node, Value old) {
    if (!may_change(region[old]) || is_needed_whole[region[old].operands[0]]) return ir.add_node(node);
    const Node& sum = region[region[old].operands[0]];
    const Value first = low_dword_of(ir, rewriter[sum.operands[0]]);
    return ir.add(first, low_dword_of(ir, rewriter[sum.operands[1]]));
  });
}

}  // namespace gcn::emu::jit
