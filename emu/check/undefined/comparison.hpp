// Comparisons of undefined values. Trials cannot judge them: few values are equal to a given one.
#pragma once

#include "emu/check/undefined/shadow.hpp"

namespace gcn::check {

/// The lanes, of `lanes`, in which the undefined bits of the two sources could change the outcome.
emu::LaneMask undecided_lanes(const ProgramPoint& point, const ShadowRegisters& registers,
                              emu::LaneMask lanes);

}  // namespace gcn::check
