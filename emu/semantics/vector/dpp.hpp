// Data-parallel primitives: each lane takes its first source from another lane.
#pragma once

#include <array>
#include <cstdint>

#include "emu/state/lanes.hpp"
#include "isa/codec/instruction.hpp"

namespace gcn::emu {

struct DppRoute {
  std::array<uint8_t, kWaveSize> source{};
  /// The lanes whose source is inside their row or the wave.
  LaneMask has_source = 0;
  /// The lanes that row_mask and bank_mask let write.
  LaneMask enabled = 0;
  /// A lane with no active source reads 0, and is not disabled.
  bool reads_zero = false;

  /// Gives the lanes that write a result.
  LaneMask move(const Lanes& from, Lanes& to, LaneMask exec) const;
};

DppRoute route_of(const isa::Dpp& dpp);

}  // namespace gcn::emu
