// What one instruction reads and overwrites, in the terms that liveness needs.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>

#include "emu/semantics/step.hpp"
#include "isa/codec/registers.hpp"

namespace gcn::emu {

/// A set of scalar registers, with SCC after the last.
using ScalarSet = std::bitset<isa::kScalarFileSize + 1>;
using VgprSet = std::bitset<isa::kVectorFileSize>;
inline constexpr unsigned kScc = isa::kScalarFileSize;

inline ScalarSet scalar_pair(unsigned first) { return ScalarSet(3) << first; }

/// Says that a pair of scalar registers, taken as a mask, gets no lane that is not in one of `sources`.
struct MaskCover {
  static constexpr uint8_t kNoPair = UINT8_MAX;

  uint8_t pair = kNoPair;
  std::array<uint8_t, 2> sources{kNoPair, kNoPair};
};

struct RegisterEffects {
  /// False where the sets below may leave something out, as with indexed registers, registers out of range
  /// and calls.
  bool are_known = false;
  bool reads_inactive_lanes = false;
  std::array<MaskCover, 2> covers;
  ScalarSet scalar_reads;
  ScalarSet scalar_writes;
  /// With the destinations of which a part stays as it is.
  VgprSet vector_reads;
  VgprSet vector_writes;
};

RegisterEffects effects_of(const isa::Instruction& instruction, const StepSettings& settings);

/// Whether it is an s_setreg that can change nothing but rounding and denormals.
bool sets_float_mode(const isa::Instruction& instruction);

}  // namespace gcn::emu
