#pragma once

#include <cstdint>
#include <vector>

#include "emu/state/data_share.hpp"
#include "emu/state/wave.hpp"

namespace gcn::emu {

/// Long enough that switching costs nothing, short enough that a spinning wave soon lets others run.
inline constexpr int64_t kWaveTurn = 1 << 12;
inline constexpr int64_t kGroupTurn = 1 << 17;

/// A turn ends at a jump backwards, so it overruns by at most one pass through all the code.
constexpr uint64_t longest_turn_for(uint64_t instructions_in_code) {
  return kWaveTurn + instructions_in_code;
}
/// That of a workgroup ends only after its last wave has had one.
constexpr uint64_t longest_group_turn_for(uint64_t longest_turn, uint64_t waves) {
  return kGroupTurn + 2 * longest_turn * waves;
}

inline constexpr size_t kMostWavesInGroup = 16;

/// Where and when the dispatcher placed a workgroup.
struct Residency {
  /// See Dispatch::group_number.
  uint64_t number = 0;
  uint32_t compute_unit = 0;
  /// Among the workgroups that its unit holds at once. No two resident groups of a unit share one.
  uint32_t slot = 0;
  LdsWindow lds;
};

/// A workgroup that has begun to run.
struct Workgroup {
  Residency residency;
  Dim3 id{};
  std::vector<Wave> waves;
  /// How many barriers it has passed.
  uint64_t barriers_passed = 0;

  /// The wave whose turn it is, and the instructions left in the group's own turn.
  uint32_t current_wave = 0;
  int64_t turn_left = 0;
  /// One bit per wave that paused after `Observer::before` was called for its next instruction.
  uint32_t announced_waves = 0;

  void begin_turn_of(Wave& wave) {
    current_wave = wave.index;
    wave.turn_left = kWaveTurn;
  }
  /// What a wave's turn, which is over, takes off that of the group.
  static int64_t cost_of_turn(const Wave& wave) {
    return wave.status == WaveStatus::yielding ? kWaveTurn : kWaveTurn - wave.turn_left;
  }
  void end_turn_of(Wave& wave) {
    turn_left -= cost_of_turn(wave);
    if (wave.status == WaveStatus::yielding) wave.status = WaveStatus::running;
  }

  /// The wave that follows the current one; null if all have ended. It is at a barrier if all are that are
  /// alive: call `release_barrier` then.
  Wave* next_in_turn() {
    Wave* first_waiting = nullptr;
    for (size_t index = current_wave + 1; index < waves.size(); ++index) {
      if (waves[index].status == WaveStatus::running) return &waves[index];
    }
    for (Wave& wave : waves) {
      if (wave.status <= WaveStatus::yielding) return &wave;
      if (first_waiting == nullptr && wave.status == WaveStatus::at_barrier) first_waiting = &wave;
    }
    return first_waiting;
  }
  void release_barrier() {
    ++barriers_passed;
    for (Wave& wave : waves) {
      if (wave.status == WaveStatus::at_barrier) wave.status = WaveStatus::running;
    }
  }
};

}  // namespace gcn::emu
