#pragma once

#include <string>

#include "emu/state/lanes.hpp"

namespace gcn::emu {

/// Such as "lanes 0-3, 8".
std::string describe_lanes(LaneMask lanes);

}  // namespace gcn::emu
