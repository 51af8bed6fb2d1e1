// The passes. Each builds a new region from what is needed of the old one, so dead nodes drop out, and what
// follows from a changed node is simplified again.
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
/// Makes one access of those that each lane makes side by side.
Region merge_accesses(const Region& region, const Job& job);
/// Turns each access into a test of its range, and moves of the host's memory.
Region lower_accesses(const Region& region, const Job& job);

/// Runs them all. The result is verified. At the level `trace`, the region is logged after each.
Region optimise(Region region, const Job& job);

/// What the passes are made from.
class Rewriter {
 public:
  explicit Rewriter(const Region& old)
      : old_(old),
        result_{old.pc, old.context, old.live_at_start, {}, old.exit, {}, old.mostly_flushes},
        ir_(result_, 2 * size_t{old.size()}),
        is_needed_(needed_nodes(old)),
        new_values_(old.size()) {}

  Builder& ir() { return ir_; }
  Value operator[](Value old) const { return new_values_[old]; }
  /// By old node.
  const NodeFlags& is_needed() const { return is_needed_; }

  /// `replace` is given each needed node that the pass `may_change`, and each that follows from one that it
  /// has changed. It gets the node with its new operands, and its old number. The others are only copied.
  template <class MayChange, class Replace>
  Region run(MayChange may_change, Replace replace) {
    NodeFlags is_changed(old_.size());
    for (Value value = 0; value < old_.size(); ++value) {
      if (!is_needed_[value]) continue;
      Node node = old_[value];
      ir_.set_instruction(node.instruction);
      bool follows_change = false;
      for (Value& operand : std::span(node.operands).first(node.operand_count)) {
        follows_change |= is_changed[operand];
        // A helper that takes lanes takes them even if they turn out to be all the same.
        operand = node.op == Op::call && old_[operand].varies ? ir_.spread(new_values_[operand])
                                                              : new_values_[operand];
      }
      if (follows_change || may_change(old_[value])) {
        new_values_[value] = replace(node, value);
        is_changed[value] = follows_change || !are_same(result_[new_values_[value]], node);
      } else {
        new_values_[value] = ir_.intern(node);
      }
      if (value == old_.outer_mask) result_.outer_mask = new_values_[value];
    }
    return std::move(result_);
  }

 private:
  const Region& old_;
  Region result_;
  Builder ir_;
  const NodeFlags is_needed_;
  List<Value> new_values_;
};

}  // namespace gcn::emu::jit
