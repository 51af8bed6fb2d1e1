#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <tuple>
#include <utility>

#include "emu/analysis/liveness.hpp"
#include "emu/exec/dispatch.hpp"
#include "emu/exec/guarded_blocks.hpp"
#include "emu/exec/lazy_jit.hpp"
#include "emu/exec/observer.hpp"
#include "emu/exec/predecoder.hpp"
#include "emu/semantics/step.hpp"

namespace gcn::emu {

/// Executes the instructions of waves on one host thread.
///
/// A wave's turn is over when its status leaves `running`. It leaves as `yielding` when the wave jumps
/// backwards with no instructions left in its turn: every way of running follows this one rule.
class WaveRunner final : AccessListener {
 public:
  WaveRunner(const Dispatch& dispatch, const StepSettings& settings, const AddressSpace& memory, Gds& gds,
             std::span<Observer* const> observers);

  /// Whether what it has decoded and compiled holds for this launch too.
  bool suits(const Dispatch& dispatch, std::span<Observer* const> observers) const;

  /// Call it before each launch.
  void begin_launch(const Dispatch& dispatch, const Occupancy& occupancy,
                    std::span<Observer* const> observers);

  /// Only `begin_launch` may follow it.
  void forget_observers() {
    blocks_.forget_launch();
    predecoder_.start_over({});
  }

  /// Runs the group's current wave to the end of its turn, at full speed and unobserved. Then it hands the
  /// turn on to each later wave that can run, unless one has faulted or `instructions()` has reached
  /// `last_start`.
  void run_turns(Workgroup& group, std::span<std::byte> lds, uint64_t last_start);

  /// The same with no limit but the group's turn. It may also release barriers, which is much quicker here.
  void run_many_turns(Workgroup& group, std::span<std::byte> lds);

  /// Whether it is worth compiling the kernel from its entry on.
  bool may_start_compiled(const Dispatch& dispatch);
  /// The next four are for when it is: see Jit.
  void expect_waves(const jit::WaveStart& start) { jit_->expect_waves(start); }
  bool may_sweep() const { return jit_->may_sweep(); }
  /// It counts no instructions.
  jit::Swept sweep(Workgroup& first, uint32_t groups) { return jit_->sweep(first, groups); }
  /// Like run_many_turns, for a workgroup of such waves that has just begun. True if all have ended in
  /// compiled code.
  bool run_from_start(Workgroup& group, std::span<std::byte> lds) {
    surroundings_.lds = lds;
    jit::EntryPoint* const exit = jit_->run_from_start(group);
    if (exit != nullptr) finish_first_turn(*exit, group);
    instructions_ += executed_by(group);
    return exit == nullptr;
  }

  /// Runs the group's current wave an instruction at a time, and also stops when `instructions()` reaches
  /// `stop_at` or `pause` is set.
  void run_carefully(Workgroup& group, std::span<std::byte> lds, uint64_t stop_at,
                     const std::atomic<bool>& pause);

  /// Call after run_turns, before anything else computes with floats on this thread.
  void restore_float_mode() {
    if (jit_) jit_->restore_float_mode();
  }

  /// See Jit.
  void set_only_thread(bool is_only) { jit_.set_only_thread(is_only); }

  /// Since the last call.
  std::chrono::nanoseconds take_time_lost_to_locks() {
    return std::exchange(surroundings_.time_lost_to_locks, {});
  }

  /// Executed on this thread.
  uint64_t instructions() const { return instructions_; }
  void set_instructions(uint64_t count) { instructions_ = count; }

  size_t sites_decoded() const { return predecoder_.size(); }
  FreshRegisters fresh_registers(const Dispatch& dispatch);

  /// Why the last wave became `faulted`.
  Fault take_fault();

  /// Kept for the worker of the next launch.
  uint64_t last_instructions_per_wave = 0;

 private:
  /// What decoding and compiling depend on, within one program.
  using Key = std::tuple<uint64_t, uint64_t, uint32_t, uint32_t, uint32_t, bool, HostSimd, uint32_t, bool,
                         std::optional<uint32_t>>;
  static Key key_of(const Dispatch& dispatch, std::span<Observer* const> observers) {
    return {dispatch.entry,
            dispatch.end_of_code,
            dispatch.vgprs,
            dispatch.accum_offset,
            dispatch.sgprs,
            dispatch.dynamic_stack,
            dispatch.simd,
            dispatch.compile_after,
            dispatch.registers_are_shown,
            observers.empty() ? std::nullopt : observers.front()->way_of_guarding()};
  }

  static uint64_t executed_by(const Workgroup& group) {
    uint64_t sum = 0;
    for (const Wave& wave : group.waves) sum += wave.executed;
    return sum;
  }
  void finish_first_turn(jit::EntryPoint& exit, Workgroup& group);

  /// Runs one turn. Given a Workgroup rather than a Wave, compiled code may pass the turn on by itself.
  void run_turn(Wave& wave);
  void run_turn(Workgroup& group);
  template <class Runner>
  void run_turn_from(Predecoded* entry, Runner& runner);
  /// Gives the wave's next instruction, or null when its turn is over.
  Predecoded* execute(Predecoded& entry, Wave& wave);
  Predecoded* enter(Predecoded& entry, Wave& wave);
  /// The same, where compiled code has stopped. It interprets the instruction that this could not run.
  template <class Runner>
  Predecoded* leave_compiled(jit::EntryPoint& exit, Runner& runner);
  void blame(const Predecoded& entry, Wave& wave);
  void on_access(const Wave& wave, const Access& access) override;

  const Key key_;
  const StepSettings settings_;
  Predecoder predecoder_;
  Surroundings surroundings_;
  LazyJit jit_;
  GuardedBlocks blocks_;
  uint64_t instructions_ = 0;
  bool starts_compiled_ = false;
  std::optional<FreshRegisters> fresh_registers_;
  const Running* observed_wave_ = nullptr;
  const Predecoded* observed_entry_ = nullptr;
};

}  // namespace gcn::emu
