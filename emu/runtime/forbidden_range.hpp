#pragma once

#include <cstdint>
#include <string>

#include "emu/report/finding.hpp"

namespace gcn::emu {

/// Global memory that the host's API keeps from a launch, though the hardware would not. Only the checker
/// looks at it.
struct ForbiddenRange {
  uint64_t address = 0;
  uint64_t size = 0;
  /// An atomic does both.
  bool forbids_loads = false;
  bool forbids_stores = false;
  FindingKind kind = FindingKind::access_flags;
  /// It ends the message: "a store to argument 1 'out', which " + "was made with CL_MEM_READ_ONLY".
  std::string reason;
};

}  // namespace gcn::emu
