// The Steps that compiled code calls where the code that it was shown differs from the guest's.
#include "emu/exec/guarded_blocks.hpp"
#include "emu/jit/helpers/runtime.hpp"

namespace gcn::emu {

/// One for each context in which compiled code comes to a block.
class GuardedBlocks::Gate final : public Step {
 public:
  Gate(GuardedBlocks& blocks, uint64_t shown, const jit::Context& context)
      : blocks_(blocks), is_for_rest_(ShownAddress::is_for_rest(shown)), shown_(shown), context_(context) {}

  void run(Wave& wave, Surroundings& surroundings) const override {
    blocks_.tell_of_stop();
    const Running now{*blocks_.group_, wave, surroundings.lds};
    if (plain_in_launch_ != blocks_.launch_number_ && !prepare(now, wave)) return;
    if (!guard_->admits(now)) return refuse(wave, Refusal::by_guard);
    if (stops_) blocks_.stopped_wave_ = &wave;
    uncount(wave);
  }

 private:
  /// Compiled code counts the gate as an instruction.
  static void uncount(Wave& wave) {
    --wave.executed;
    ++wave.turn_left;
  }

  /// A fault is what stops compiled code before an instruction.
  void refuse(Wave& wave, Refusal refusal) const {
    blocks_.refusal_ = refusal;
    wave.status = WaveStatus::faulted;
  }

  /// All that most gates do not need. False if the guard is not to be asked.
  [[gnu::noinline]] bool prepare(const Running& now, Wave& wave) const {
    if (context_.mode.has(Mode::kSkipVector | Mode::kGprIndexing)) {
      refuse(wave, Refusal::by_guard);
      return false;
    }
    if (bound_in_launch_ != blocks_.launch_number_) bind();
    if (!is_for_rest_ && blocks_.observer_->is_at_rest(now)) {
      wave.pc = ShownAddress::of_gate(block_->pc, ShownAddress::edition_of(shown_) + 1);
      uncount(wave);
      return false;
    }
    if (!is_for_rest_ && blocks_.admit_to_loop(*block_, wave)) {
      refuse(wave, Refusal::for_loop);
      return false;
    }
    if (!needed_.strided.empty()) jit::store_strided_vgprs(needed_, wave);
    if (jumps_) blocks_.jumping_guard_ = guard_;
    return true;
  }

  [[gnu::noinline]] void bind() const {
    block_ = &blocks_.block_at(blocks_.predecoder_.at(ShownAddress::pc_of(shown_)));
    std::vector<StridedRegister> strided;
    needed_.strided.clear();
    for (const jit::StridedVgpr& vgpr : context_.strided) {
      strided.push_back({vgpr.index, vgpr.pattern != nullptr ? &vgpr.pattern->lanes : nullptr});
      if (block_->guard->needs_lanes_of(strided.back())) needed_.strided.push_back(vgpr);
    }
    variant_ = block_->guard->variant_for(strided, is_for_rest_);
    guard_ = variant_ ? variant_.get() : block_->guard.get();
    stops_ = block_->entries.back()->role == BlockRole::stop;
    jumps_ = block_->entries.back()->role == BlockRole::jump;
    bound_in_launch_ = blocks_.launch_number_;
    if (is_for_rest_ && needed_.strided.empty() && !jumps_) plain_in_launch_ = bound_in_launch_;
  }

  GuardedBlocks& blocks_;
  // Compiled code outlasts a launch, so these are set anew in each.
  /// The number of the latest launch, if there is nothing to `prepare` in it.
  mutable uint64_t plain_in_launch_ = 0;
  mutable BlockGuard* guard_ = nullptr;
  mutable bool stops_ = false;
  mutable bool jumps_ = false;
  const bool is_for_rest_;
  mutable uint64_t bound_in_launch_ = 0;
  mutable GuardedBlock* block_ = nullptr;
  /// The strided VGPRs that the guard needs whole.
  mutable jit::Context needed_;
  mutable std::unique_ptr<BlockGuard> variant_;

  const uint64_t shown_;
  const jit::Context context_;
};

class GuardedBlocks::StepAtRealAddress final : public Step {
 public:
  StepAtRealAddress(GuardedBlocks& blocks, uint64_t pc) : blocks_(blocks), pc_(pc) {}

  void run(Wave& wave, Surroundings& surroundings) const override {
    const Predecoded& entry = blocks_.predecoder_.at(pc_);
    const uint64_t shown_next = std::exchange(wave.pc, entry.next_pc);
    entry.step->run(wave, surroundings);
    if (entry.role == BlockRole::jump) blocks_.jumping_guard_->has_jumped(blocks_.now(wave));
    if (wave.pc == entry.next_pc) {
      wave.pc = shown_next;
    } else if (ShownAddress::can_show(wave.pc)) {
      wave.pc = ShownAddress::of_gate(wave.pc, ShownAddress::edition_of(shown_next));
    } else {
      blocks_.wild_pc_ = std::exchange(wave.pc, kWild);
    }
  }

 private:
  GuardedBlocks& blocks_;
  uint64_t pc_;
};

std::unique_ptr<Step> GuardedBlocks::own_step_at(uint64_t shown, const jit::Context& context) {
  if (ShownAddress::is_gate(shown)) return std::make_unique<Gate>(*this, shown, context);
  const uint64_t pc = ShownAddress::pc_of(shown);
  return needs_real_pc(pc) ? std::make_unique<StepAtRealAddress>(*this, pc) : nullptr;
}

}  // namespace gcn::emu
