#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "emu/exec/dispatch.hpp"
#include "emu/exec/observer.hpp"
#include "emu/state/address_space.hpp"
#include "emu/state/data_share.hpp"
#include "emu/state/workgroup.hpp"

namespace gcn::emu {

enum class Outcome : uint8_t { finished, faulted, paused };

struct Statistics {
  /// Those that have begun.
  uint64_t workgroups = 0;
  uint64_t waves = 0;
  uint64_t wave_instructions = 0;
  /// Of `waves`: see Jit::sweep.
  uint64_t waves_swept = 0;

  Statistics& operator+=(const Statistics& other) {
    workgroups += other.workgroups;
    waves += other.waves;
    wave_instructions += other.wave_instructions;
    waves_swept += other.waves_swept;
    return *this;
  }
};

/// A wave and its window, as they were when it ended.
struct EndedWave {
  Wave wave;
  std::vector<std::byte> lds;
};

/// All that changes during a launch, except global memory.
struct Snapshot;

/// One launch, from its first instruction to its last.
///
/// Workgroup n goes to compute unit n mod N, and there to the first slot that falls free. Waves and
/// workgroups take turns that are counted in instructions, so the order does not depend on pauses.
class Execution {
 public:
  /// The dispatch must fit (see why_never_fits). Memory, GDS and observers must outlive the execution.
  Execution(Dispatch dispatch, const AddressSpace& memory, Gds& gds, std::vector<Observer*> observers = {});
  ~Execution();

  /// Runs to the end, to a fault, or to a pause, after which it may be called again. It pauses by itself
  /// after a time slice of that many wave instructions: exactly on one thread, and on several a little
  /// sooner; but see Dispatch::may_run_unbroken.
  Outcome run(uint64_t time_slice = UINT64_MAX);
  /// The same on one thread, pausing as soon as statistics().wave_instructions is `instruction_count`.
  /// It looks for no deadlock.
  Outcome run_until(uint64_t instruction_count);

  /// From an observer, this takes effect exactly: at once in `before`, else when the instruction is done.
  /// From another thread or a signal handler, it takes effect soon.
  void pause();

  const Dispatch& dispatch() const;
  const std::optional<Fault>& fault() const;
  /// Exact while paused, and within an observer's call, where it leaves out the current instruction.
  Statistics statistics() const;
  /// May be called from another thread.
  uint64_t groups_finished() const;
  /// The threads of its Team. 0 if it has none, or the trial has failed.
  size_t team_size() const;
  /// Wave 0 of workgroup 0, once it has ended or faulted. Without Dispatch::registers_are_shown, it may be
  /// missing.
  const std::optional<EndedWave>& first_wave() const;

  // The rest is for a launch that is not running.

  /// Every workgroup that holds a slot, by number, whether it has begun or not.
  std::vector<Residency> residents() const;
  /// A resident workgroup, made to begin if it has not; null for any other number.
  Workgroup* workgroup(uint64_t number);
  LdsPool& lds_pool(uint32_t compute_unit);
  /// The waves that have begun and not ended.
  std::vector<Place> wave_places() const;

  /// The workgroup whose `current_wave` executes the next instruction, or has faulted. Null at the end.
  Workgroup* next_to_run();
  /// Gives a fresh turn to a wave of a resident workgroup. False if the wave has ended or must wait.
  bool give_turn_to(uint64_t group_number, uint32_t wave);

  /// Snapshots share the workgroups that did not change between them.
  std::shared_ptr<const Snapshot> save();
  void restore(const Snapshot& snapshot);
  /// The memory of all snapshots that are still alive.
  size_t snapshot_bytes() const;

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace gcn::emu
