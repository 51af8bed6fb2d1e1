#pragma once

#include <algorithm>

#include "emu/exec/dispatch.hpp"
#include "emu/state/wave.hpp"

namespace gcn::emu {

/// The lanes of a wave that hold a work-item, active or not.
inline LaneMask item_lanes(const Dispatch& dispatch, const Wave& wave) {
  const Dim3 size = dispatch.size_of_group(wave.workgroup);
  return first_lanes(std::min(size[0] * size[1] * size[2] - wave.index * kWaveSize, kWaveSize));
}

}  // namespace gcn::emu
