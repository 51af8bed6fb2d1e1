// The plain memory instructions that compiled code carries out, by itself or with a helper.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "emu/semantics/memory/access.hpp"
#include "emu/semantics/memory/addressing.hpp"
#include "emu/state/workgroup.hpp"

namespace gcn::emu::jit {

struct AccessPlan {
  /// Carries out the instruction if all its lanes are aligned and in range. Otherwise it changes nothing and
  /// gives false: clamping, rounding and faults are the interpreter's business.
  using Helper = bool (*)(const AccessPlan&, Wave&, const Surroundings&);

  /// Null for a scalar load, which compiled code makes itself.
  Helper helper = nullptr;
  /// Where the access is expected to go. Compiled code bails out if it goes elsewhere.
  Space space = Space::global;
  bool returns = false;
  /// VGPRs, but for the destination of a scalar load.
  uint16_t destination = 0;
  uint16_t data = 0;
  /// From the VGPR of one repeat of a store to that of the next.
  int16_t data_stride = 1;
  /// The lowest of the addressing's offsets.
  int32_t offset = 0;

  /// A store is made this many times, at the first displacements.
  uint32_t repeats = 1;
  /// Where each dword lies, in bytes from the lane's address at `offset`, and where the last one ends.
  std::array<uint32_t, 4> displacements{0, 4, 8, 12};
  uint32_t extent = 0;
  /// Bits that must be clear in an address.
  uint32_t alignment = 0;

  LaneAddressing addressing;

  /// By wave of a workgroup: where it went last time. Only prefetching goes by this.
  mutable std::array<uint32_t, kMostWavesInGroup> last_bases{};
};

/// Nothing for an instruction that needs the interpreter. Its registers must be in range.
std::optional<AccessPlan> plan_access(const isa::Instruction& instruction, const StepSettings& settings);

}  // namespace gcn::emu::jit
