// Orders a region's nodes into stages. A stage is scalar code, and then one loop over the lanes.
//
// A new stage begins where something needs all lanes of a value first: a mask, a helper, another lane.
// Whatever the guest could see comes after the last guard.
#pragma once

#include "emu/jit/ir/region.hpp"

namespace gcn::emu::jit {

struct Stage {
  /// A loop needs a host register for each mask that it collects, and each pointer and pattern that it uses.
  /// With one for its active chunks and one for a gather's index, these take all ten that x86 can spare.
  static constexpr size_t kMostMasks = 3;
  static constexpr size_t kMostPlaces = 5;

  List<Value> scalars;
  List<Value> lanes;
  /// What the host must do with denormals during the loop. Under `keep`, further instructions flush.
  Denormals denormals = Denormals::any;
};

struct Schedule {
  /// The last has only scalars, and ends with the exit. Constants, reads of registers and cheap lanes may be
  /// in none.
  List<Stage> stages;
  /// By node that varies: the last stage that needs it from memory, or 0 if none does.
  List<uint16_t> kept_until;
};

/// The node's lanes are in memory already, or so cheap to make that each loop does so for itself.
bool is_in_memory(const Node& node);
bool is_cheap(const Region& region, const Node& node);

Schedule schedule(const Region& region);

}  // namespace gcn::emu::jit
