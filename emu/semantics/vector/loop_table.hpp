// The lane loop of every vector ALU operation.
#pragma once

#include <array>
#include <cstddef>

#include "emu/semantics/vector/lane_loop.hpp"
#include "isa/codec/instruction.hpp"

namespace gcn::emu {

class LoopTable {
 public:
  /// For the generic operations, which get a copy for each host.
  template <class Signature, class Function>
  void bind(isa::Op op, Function) {
    loops_[static_cast<size_t>(op)] = LoopOf<Signature, Function>::for_each_host();
  }
  template <class Signature, class Function>
  void bind_rare(isa::Op op, Function) {
    loops_[static_cast<size_t>(op)] = LoopOf<Signature, Function>::lane_at_a_time();
  }
  /// For an operation that differs from one already bound only in its operands.
  void bind_like(isa::Op op, isa::Op model) { loops_[static_cast<size_t>(op)] = (*this)[model]; }

  const LaneLoops& operator[](isa::Op op) const { return loops_[static_cast<size_t>(op)]; }

 private:
  std::array<LaneLoops, isa::kOpCount> loops_{};
};

/// Empty for an operation that does not work lane by lane.
const LaneLoops& loops_of(isa::Op op);
/// What replaces them under `clamp`. Empty unless the operation has an integer result that can overflow.
const LaneLoops& saturating_loops_of(isa::Op op);

/// omod and clamp on a result of this type, as loops of one parameter. Empty for integers.
LaneLoops scaling_loops(isa::Type result, isa::OutputModifier omod);
LaneLoops clamping_loops(isa::Type result);

// Each family has a file of its own, so that they compile side by side.
void add_integer_loops(LoopTable& table);
void add_compare_loops(LoopTable& table);
void add_float_loops(LoopTable& table);
void add_half_loops(LoopTable& table);
void add_graphics_loops(LoopTable& table);
void add_saturating_loops(LoopTable& wrapping, LoopTable& saturating);
void add_cdna_loops(LoopTable& table);

}  // namespace gcn::emu
