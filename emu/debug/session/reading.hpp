#pragma once

#include <optional>
#include <string>
#include <vector>

#include "emu/debug/expr/syntax.hpp"
#include "emu/debug/session/wave_environment.hpp"

namespace gcn::debug {

/// An expression's value in a wave.
struct Reading {
  /// One, or one per lane from lane 0.
  std::vector<LaneValue> values;
  bool is_per_lane = false;
  emu::LaneMask active = 0;
  WaveEnvironment::Use use;

  /// On one line. With colour, inactive lanes are dimmed.
  std::string text(Format format, bool colour = false) const;
};

/// Without a lane, for every lane if the value depends on it; but source variables that agree in all
/// work-items give one value. Throws Error if no lane has a value, unless it is merely Unknowable.
Reading take_reading(const Expression& expression, WaveEnvironment& environment, std::optional<unsigned> lane,
                     emu::LaneMask work_items, emu::LaneMask active);

std::string dimmed(const std::string& text);

}  // namespace gcn::debug
