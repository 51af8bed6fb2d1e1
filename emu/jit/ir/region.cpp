#include "emu/jit/ir/region.hpp"

namespace gcn::emu::jit {

std::optional<Sum> as_sum(const Region& region, Value value) {
  const Node& node = region[value];
  if (node.op == Op::constant)
    return Sum{.offset = node.type == Type::qword ? int64_t(node.detail) : int32_t(node.detail)};
  if (node.op == Op::table) return Sum{.pattern = &node.pointee<Pattern>()};
  if (node.is_on_integers(Op::add)) {
    const Node& first = region[node.operands[0]];
    const bool adds_table = first.op == Op::table && !region[node.operands[1]].varies;
    if (adds_table || (!first.varies && region.constant(node.operands[1]))) {
      Sum sum = *as_sum(region, node.operands[1]);
      if (adds_table) sum.pattern = &first.pointee<Pattern>();
      if (!adds_table) sum.root = node.operands[0];
      return sum;
    }
  }
  return node.varies ? std::nullopt : std::optional(Sum{value});
}

std::optional<Value> base_of(const Region& region, Value value) {
  const Node& node = region[value];
  if (!node.varies) return value;
  return node.op == Op::add && as_sum(region, value) ? std::optional(node.operands[1]) : std::nullopt;
}

bool writes_memory(const Node& node) {
  return node.op == Op::write_memory || node.op == Op::write_scalar ||
         (node.op == Op::call && node.pointee<HelperCall>().writes_memory);
}

bool has_effect(const Node& node) {
  if (node.op < Op::load) return false;
  return node.op >= Op::guard || node.op == Op::load || node.op == Op::store || node.op == Op::locate ||
         node.op == Op::prefetch || writes_memory(node);
}

[[gnu::flatten]] NodeFlags needed_nodes(const Region& region) {
  NodeFlags is_needed(region.size());
  if (region.outer_mask) is_needed[*region.outer_mask] = true;
  // Spans, since a store to a byte might else be one to a list's own pointers.
  const std::span flags(is_needed);
  const std::span nodes(region.nodes);
  for (size_t value = nodes.size(); value-- > 0;) {
    if (!flags[value] && !has_effect(nodes[value])) continue;
    flags[value] = true;
    for (const Value operand : nodes[value].used()) flags[operand] = true;
  }
  return is_needed;
}

}  // namespace gcn::emu::jit
