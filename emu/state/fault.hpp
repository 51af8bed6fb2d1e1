#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "emu/state/lanes.hpp"

namespace gcn::emu {

using Dim3 = std::array<uint32_t, 3>;

/// Some lanes of one wave, at one instruction.
struct Place {
  /// A guest address.
  uint64_t pc = 0;
  Dim3 workgroup{};
  uint32_t wave = 0;
  LaneMask lanes = 0;
};

enum class FaultKind : uint8_t {
  global_out_of_range,
  use_after_free,
  stack_overflow,
  trap,
  illegal_instruction,
  step_limit,
  deadlock
};

/// What ended a launch early. The runtime adds source lines and work-item ids from the places.
struct Fault {
  FaultKind kind = FaultKind::illegal_instruction;
  std::string message;
  /// The wave at fault; for a step limit, the waves that were running.
  std::vector<Place> places;
  /// What each place is to the fault. It may be empty.
  std::vector<std::string> roles{};
};

}  // namespace gcn::emu
