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

bool has_effect(const Node& node) {
  switch (node.op) {
    case Op::load:
    case Op::store:
    case Op::locate:
    case Op::prefetch:
    case Op::write_scalar:
    case Op::write_memory: return true;
    case Op::call: return node.pointee<HelperCall>().writes_memory;
    default: return node.op >= Op::guard;
  }
}

std::vector<bool> needed_nodes(const Region& region) {
  std::vector<bool> is_needed(region.size());
  if (region.outer_mask) is_needed[*region.outer_mask] = true;
  for (Value value = region.size(); value-- > 0;) {
    if (!is_needed[value] && !has_effect(region[value])) continue;
    is_needed[value] = true;
    for (const Value operand : region[value].used()) is_needed[operand] = true;
  }
  return is_needed;
}

}  // namespace gcn::emu::jit
