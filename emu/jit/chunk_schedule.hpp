// Puts the nodes of a ChunkProgram in the order in which a loop's body computes and stores them.
#pragma once

#include <cstdint>
#include <vector>

#include "emu/jit/chunk_program.hpp"

namespace gcn::emu::jit {

/// One thing that a body does with a node.
struct ChunkAction {
  enum class Verb : uint8_t {
    compute,
    store,    // To the VGPR `target`.
    collect,  // Into the mask with the index `target`.
    keep,     // In the slot `target` of the frame.
    drop,     // Nothing: the node is a load that only had to be made.
    guard,    // Leaves for the general body unless it is set in every active lane.
  };
  Verb verb;
  Chunk node;
  unsigned target = 0;
};

using ChunkSchedule = std::vector<ChunkAction>;

/// The nodes that the results need. A VGPR is stored as soon as its old value is no longer needed, and
/// nothing that the general body reads changes before the last way there: the guard, or a load.
ChunkSchedule schedule_body(const ChunkProgram& program, const ChunkResults& results);

/// What the bodies need that is the same in every lane, and can thus be computed once, before the loop.
/// Each such value is kept in a slot, counted from `next_slot`.
ChunkSchedule schedule_uniform_part(const ChunkProgram& program, std::span<const ChunkResults> bodies,
                                    size_t& next_slot);

}  // namespace gcn::emu::jit
