// The passes. Each builds a new region from what is needed of the old one, so dead nodes drop out, and all
// that the builder simplifies is simplified again.
#pragma once

#include "emu/jit/frontend/frontend.hpp"
#include "emu/jit/ir/builder.hpp"

namespace gcn::emu::jit {

/// Takes the quick way of each shortcut, under one guard for all; or else the general way.
Region resolve_shortcuts(const Region& region, const Job& job);
/// Computes in dwords what only the low dword is used of.
Region narrow(const Region& region, const Job& job);
bool may_be_narrowed(const Region& region, const Node& node);
/// Finds the values that are a scalar plus a fixed pattern, and computes only the scalar.
Region find_strides(const Region& region, const Job& job);
/// Turns each access into a test of its range, and moves of the host's memory.
Region lower_accesses(const Region& region, const Job& job);

/// Runs them all. The region is verified after each, and logged at the level `trace`.
Region optimise(Region region, const Job& job);

/// What the passes are made from.
class Rewriter {
 public:
  explicit Rewriter(const Region& old)
      : old_(old),
        result_{old.pc, old.context, old.live_at_start, {}, old.exit, {}, old.mostly_flushes},
        ir_(result_, 2 * size_t{old.size()}),
        new_values_(old.size()) {}

  Builder& ir() { return ir_; }
  Value operator[](Value old) const { return new_values_[old]; }

  /// `replace` is given each node that is needed, with its new operands, and its old number.
  template <class Replace>
  Region run(Replace replace) {
    const NodeFlags is_needed = needed_nodes(old_);
    for (Value value = 0; value < old_.size(); ++value) {
      if (!is_needed[value]) continue;
      Node node = old_[value];
      ir_.set_instruction(node.instruction);
      for (Value& operand : std::span(node.operands).first(node.operand_count)) {
        // A helper that takes lanes takes them even if they turn out to be all the same.
        operand = node.op == Op::call && old_[operand].varies ? ir_.spread(new_values_[operand])
                                                              : new_values_[operand];
      }
      new_values_[value] = replace(node, value);
      if (value == old_.outer_mask) result_.outer_mask = new_values_[value];
    }
    return std::move(result_);
  }

 private:
  const Region& old_;
  Region result_;
  Builder ir_;
  List<Value> new_values_;
};

}  // namespace gcn::emu::jit
