#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

#include "emu/state/data_share.hpp"
#include "emu/state/fault.hpp"
#include "emu/state/lanes.hpp"
#include "emu/state/mode.hpp"
#include "emu/state/scratch.hpp"
#include "isa/codec/registers.hpp"

namespace gcn::emu {

enum class WaveStatus : uint8_t {
  running,
  /// Gives up the rest of its turn, as after s_sleep. It runs again in its next one.
  yielding,
  at_barrier,
  ended,
  faulted,
};

/// Where the dispatcher put a wave: what HW_ID, GPR_ALLOC and LDS_ALLOC report.
struct WavePlacement {
  uint16_t compute_unit = 0;
  uint8_t simd = 0;
  /// Among the wave slots of its SIMD.
  uint8_t wave_slot = 0;
  /// Among the workgroups that its compute unit holds.
  uint8_t group_slot = 0;
  uint16_t vgpr_base = 0;
  uint16_t sgpr_base = 0;
  LdsWindow lds;
};

/// The whole state of a wave, as plain data: a copy is a snapshot.
struct Wave {
  /// Numbered SGPRs, VCC, EXEC, M0 and the rest, as isa/codec/registers.hpp numbers them.
  alignas(64) std::array<uint32_t, isa::kScalarFileSize> sgpr{};
  /// While an instruction runs, this is already the address of the next one.
  uint64_t pc = 0;
  /// Instructions left in this turn. It is looked at only after a jump backwards.
  int64_t turn_left = 0;
  Mode mode;
  bool scc = false;
  WaveStatus status = WaveStatus::running;
  uint8_t priority = 0;
  uint32_t trapsts = 0;
  /// While it waits at a GWS resource: that resource's count of releases when it arrived.
  std::optional<uint32_t> gws_ticket;

  /// As many as the kernel was allocated. Its AGPRs, if it has any, start at isa::kFirstAgpr.
  std::vector<Lanes> vgpr;
  Scratch scratch;

  Dim3 workgroup{};
  /// Within its workgroup.
  uint32_t index = 0;
  uint32_t waves_in_group = 1;
  /// Instructions executed before the current one. s_memtime reads it.
  uint64_t executed = 0;
  WavePlacement placement;

  uint64_t sgpr_pair(unsigned first) const {
    uint64_t value = 0;
    std::memcpy(&value, &sgpr[first], sizeof value);
    return value;
  }
  void set_sgpr_pair(unsigned first, uint64_t value) { std::memcpy(&sgpr[first], &value, sizeof value); }

  LaneMask exec() const { return sgpr_pair(isa::kExec); }
  LaneMask vcc() const { return sgpr_pair(isa::kVcc); }
  uint32_t m0() const { return sgpr[isa::kM0]; }

  Place place(uint64_t at_pc, LaneMask lanes) const { return {at_pc, workgroup, index, lanes}; }

  /// Counts the instruction at `at_pc`, which has run. A jump backwards ends a turn that is used up.
  void finish_instruction(uint64_t at_pc) {
    ++executed;
    if (--turn_left <= 0 && pc <= at_pc && status == WaveStatus::running) status = WaveStatus::yielding;
  }

  /// Shortens the turn after an access that a spin loop would make, so that the awaited wave runs soon.
  void note_possible_spin() { turn_left -= kCostOfSpin; }
  static constexpr int64_t kCostOfSpin = 128;
};

}  // namespace gcn::emu
