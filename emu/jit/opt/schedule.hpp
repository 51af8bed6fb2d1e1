// Puts the nodes of a LaneProgram in the order in which a loop's body computes and stores them.
#pragma once

#include <cstdint>
#include <vector>

#include "emu/jit/ir/lane_program.hpp"

namespace gcn::emu::jit {

/// One thing that a body does with a node.
struct BodyAction {
  enum class Verb : uint8_t {
    compute,
    store,    // To the VGPR `target`.
    collect,  // Into the mask with the index `target`.
    keep,     // In the slot `target` of the workspace.
    drop,     // Nothing: the node is a load that only had to be made.
    guard,    // Leaves for the general body unless it is set in every active lane.
  };
  Verb verb;
  Value node;
  unsigned target = 0;
};

using Schedule = std::vector<BodyAction>;

/// Orders the nodes that the results need. A VGPR is stored as soon as its old value is no longer needed, but
/// never before the last point at which the chunk may start over in the general body: the guard, or a window
/// load.
Schedule schedule_body(const LaneProgram& program, const ProgramResults& results);

/// What the bodies need that is the same in every lane, and can thus be computed once, before the loop.
/// Each such value is kept in a slot, counted from `next_slot`.
Schedule schedule_uniform_part(const LaneProgram& program, std::span<const ProgramResults> bodies,
                               size_t& next_slot);

}  // namespace gcn::emu::jit
