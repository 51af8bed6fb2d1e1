// Lets a watched launch run at nearly full speed where its observer can vouch for it: see BlockGuard.
#pragma once

#include <cstdint>
#include <memory>

#include "emu/exec/guarded_code.hpp"
#include "emu/exec/lazy_jit.hpp"

namespace gcn::emu {

/// Runs blocks while their guards admit the waves. It has a compiler of its own.
class GuardedBlocks final : GuardedCode {
 public:
  GuardedBlocks(const StepSettings& settings, Predecoder& predecoder, Surroundings& surroundings)
      : GuardedCode(predecoder),
        settings_(settings),
        predecoder_(predecoder),
        surroundings_(surroundings),
        jit_(settings, *this, surroundings) {}

  /// For `is_eager`, see Jit::set_eager.
  void begin_launch(uint32_t compile_after, bool is_eager);
  using GuardedCode::forget_launch;

  /// Runs the group's current wave, as far as `instructions` stays within `stop_at`. Unless its turn is then
  /// over, this gives how many instructions must run watched before the next try.
  uint32_t run_wave(Workgroup& group, uint64_t& instructions, uint64_t stop_at) {
    return run(group, false, instructions, stop_at);
  }
  /// The same, but it may go on with the other waves. It tells the observer of those that end meanwhile,
  /// and of the barriers that it releases.
  uint32_t run_turns(Workgroup& group, uint64_t& instructions, uint64_t stop_at);

 private:
  // These two Steps are in guarded_gates.cpp.
  class Gate;
  class StepAtRealAddress;

  /// Why a gate has stopped compiled code.
  enum class Refusal : uint8_t { none, by_guard, for_loop };

  /// By then, waves have met the blocks that matter, and one more compiler may pay.
  static constexpr uint32_t kLapsBeforeLoop = 1000;
  /// The shown address of a wave that has jumped to `wild_pc_`.
  static constexpr uint64_t kWild = ShownAddress::of_gate(0, ShownAddress::kEditions);

  std::unique_ptr<Step> own_step_at(uint64_t shown, const jit::Context& context) override;

  uint32_t run(Workgroup& group, bool may_pass_turn, uint64_t& instructions, uint64_t stop_at);
  /// Gives the block that is refused, or null when the turn is over.
  const GuardedBlock* run_blocks(bool may_pass_turn);
  /// Gives the point at which the wave that is current then has stopped.
  const jit::EntryPoint& run_compiled(jit::EntryPoint& gate, bool may_pass_turn);
  void interpret(const Predecoded& entry, Wave& wave);
  /// False if the wave has not moved.
  bool run_loop(GuardedLoop& loop, Wave& wave);
  uint64_t longest_turn() const { return longest_turn_for(instruction_count()); }

  Running now(const Wave& wave) const { return {*group_, wave, surroundings_.lds}; }
  Wave& current_wave() const { return group_->waves[group_->current_wave]; }
  bool admit_to_loop(GuardedBlock& head, const Wave& wave) {
    return head.is_branched_back_to && (head.loop || head.laps < kLapsBeforeLoop) && ask_loop(head, wave);
  }
  bool ask_loop(GuardedBlock& head, const Wave& wave);
  /// Before any other call of the observer or a guard, if compiled code has passed the turn on.
  void tell_of_stop() {
    if (stopped_wave_ != nullptr) tell_of_stopped_wave();
  }
  void tell_of_stopped_wave();

  Workgroup* group_ = nullptr;
  /// The latest to be admitted to a barrier or to its end, until the observer has heard what came of that.
  const Wave* stopped_wave_ = nullptr;
  uint64_t barriers_told_ = 0;
  Observer* observer_ = nullptr;
  /// Counts from 1.
  uint64_t launch_number_ = 0;
  /// How many more instructions may run.
  uint64_t room_ = 0;
  Refusal refusal_ = Refusal::none;
  /// Of the latest block that was admitted in compiled code and ends with a jump.
  BlockGuard* jumping_guard_ = nullptr;
  uint64_t wild_pc_ = 0;
  /// So many turns are run one by one, since a wave has not got through its own.
  uint32_t single_turns_ = 0;

  const StepSettings& settings_;
  Predecoder& predecoder_;
  Surroundings& surroundings_;
  LazyJit jit_;
};

}  // namespace gcn::emu
