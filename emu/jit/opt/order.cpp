#include "emu/jit/opt/order.hpp"

#include <algorithm>

namespace gcn::emu::jit {
namespace {

/// Each loop needs the outer mask, and so that counts too.
NodeFlags needed_by_guards(const Region& region) {
  NodeFlags is_needed(region.size());
  for (Value value = region.size(); value-- > 0;) {
    if (!is_needed[value] && !region[value].is_guard() && value != region.outer_mask) continue;
    is_needed[value] = true;
    for (const Value operand : region[value].used()) is_needed[operand] = true;
  }
  return is_needed;
}

/// Memory is read only when it is needed. An earlier loop would have to copy it for the later one.
void append_with_late_reads(const Region& region, std::span<const Value> values, List<Value>& order) {
  List<Value> reads;
  for (const Value value : values) {
    const Node& node = region[value];
    for (const Value operand : node.used()) {
      if (region[operand].reads_memory() && std::erase(reads, operand) != 0) order.push_back(operand);
    }
    (node.reads_memory() && node.varies ? reads : order).push_back(value);
  }
  order.insert(order.end(), reads.begin(), reads.end());
}

}  // namespace

Order order_of(const Region& region) {
  const NodeFlags is_needed = needed_nodes(region), is_for_guards = needed_by_guards(region);
  Order order;
  List<Value> for_guards, others;
  for (List<Value>* list : {&for_guards, &others, &order.before_stores, &order.register_writes})
    list->reserve(region.size());
  NodeFlags waits(region.size());
  for (Value value = 0; value < region.size(); ++value) {
    const Node& node = region[value];
    if (!is_needed[value]) continue;
    waits[value] = writes_memory(node) || std::ranges::any_of(node.used(), [&](Value a) { return waits[a]; });
    (node.op >= Op::write_sgpr ? order.register_writes
     : waits[value]            ? order.stores
     : is_for_guards[value]    ? for_guards
                               : others)
        .push_back(value);
  }
  append_with_late_reads(region, for_guards, order.before_stores);
  order.for_guards = order.before_stores.size();
  append_with_late_reads(region, others, order.before_stores);
  return order;
}

}  // namespace gcn::emu::jit
