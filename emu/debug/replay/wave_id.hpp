#pragma once

#include <compare>
#include <cstdint>

#include "emu/exec/observer.hpp"

namespace gcn::debug {

struct WaveId {
  /// See Dispatch::group_number.
  uint64_t group = 0;
  uint32_t wave = 0;

  static WaveId of(const emu::Running& now) { return {now.group.residency.number, now.wave.index}; }

  auto operator<=>(const WaveId&) const = default;
};

}  // namespace gcn::debug
