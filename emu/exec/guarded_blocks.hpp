// Lets a watched launch run at nearly full speed where its observer can vouch for it: see BlockGuard.
#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include "emu/exec/guarded_loop.hpp"
#include "emu/exec/predecoder.hpp"
#include "emu/jit/jit.hpp"

namespace gcn::emu {

/// The instructions from `pc` on that one guard covers. As an entry point it never has code, so compiled
/// code that comes to it stops.
struct GuardedBlock : jit::EntryPoint {
  /// Null where the first instruction has no role.
  std::unique_ptr<BlockGuard> guard;
  uint32_t size = 0;
  /// Those at its start. The compiler is not shown them, so that it keeps all registers alive there.
  uint32_t tests = 0;
  /// How many of its instructions run watched if the guard refuses: up to its first test or access, or else
  /// all.
  uint32_t watched_if_refused = 1;
  /// How often waves have jumped back to it, and the loop that was then found to begin here.
  uint32_t laps = 0;
  std::unique_ptr<GuardedLoop> loop;
  /// That of the block that followed last time. Long kernels need it fetched early.
  const BlockGuard* next_guard = nullptr;
  /// Null until a wave has come here.
  Predecoded* first = nullptr;
  /// One for each instruction, and a spare. Code is compiled from behind the tests, and from behind each
  /// instruction that cannot be.
  std::vector<jit::EntryPoint> points;
  std::vector<const Predecoded*> entries;
};

/// It has a compiler of its own, which is shown the code one guarded block at a time.
class GuardedBlocks final : jit::GuestCode {
 public:
  GuardedBlocks(const StepSettings& settings, Predecoder& predecoder, Surroundings& surroundings,
                uint32_t compile_after)
      : settings_(settings),
        predecoder_(predecoder),
        surroundings_(surroundings),
        compile_after_(compile_after) {}

  GuardedBlock& from(const Predecoded& first) {
    const size_t number = first.site.number;
    return number < by_site_.size() && by_site_[number] != nullptr ? *by_site_[number] : meet(first);
  }

  /// Runs blocks while their guards admit the wave, and `instructions` stays within `stop_at`. Gives the one
  /// that is next, or null when the wave's turn is over. The wave must be at the start of `first`, with
  /// neither VSKIP nor indexing on.
  GuardedBlock* run(GuardedBlock& first, const Running& now, Wave& wave, uint64_t& instructions,
                    uint64_t stop_at) {
    GuardedBlock* block = &first;
    while (block != nullptr && block->guard && block->size <= stop_at - instructions) {
      if (block->loop && block->loop->longest_run() <= stop_at - instructions) {
        if (const uint64_t count = run_loop(*block->loop, now, wave); count != 0) {
          instructions += count;
          block = arrive(entry_point(wave.pc), wave);
          continue;
        }
      }
      __builtin_prefetch(block->points.data());
      __builtin_prefetch(block->next_guard);
      if (!block->guard->admits(now)) break;
      instructions += block->size;
      GuardedBlock* const next = run_admitted(*block, wave);
      if (next != nullptr) {
        block->next_guard = next->guard.get();
        if (next->pc <= block->pc && next->laps++ == kLapsBeforeLoop) find_loop(*next);
      }
      if (block->guard->wants_end) block->guard->has_run(now);
      block = next;
    }
    return block;
  }

  /// Call after `run`, before anything else computes with floats on this thread.
  void restore_float_mode() {
    if (std::exchange(ran_compiled_, false)) jit_->restore_float_mode();
  }

 private:
  /// By then, waves have met the blocks that matter, and one more compiler may pay.
  static constexpr uint32_t kLapsBeforeLoop = 1000;

  const isa::Instruction* instruction_at(uint64_t pc) override;
  jit::EntryPoint& entry_point(uint64_t pc) override;

  GuardedBlock* run_admitted(GuardedBlock& block, Wave& wave) {
    const uint64_t executed_before = wave.executed;
    jit::EntryPoint& start = block.points[block.tests];
    if (start.code == nullptr) return finish(block, wave, executed_before);
    wave.pc = start.pc;
    wave.executed += block.tests;
    wave.turn_left -= block.tests;
    ran_compiled_ = true;
    jit::EntryPoint& exit = jit_->run(start, wave);
    return wave.executed - executed_before == block.size ? arrive(exit, wave)
                                                         : finish(block, wave, executed_before);
  }

  GuardedBlock* arrive(jit::EntryPoint& exit, const Wave& wave) {
    if (wave.status != WaveStatus::running) return nullptr;
    auto& block = static_cast<GuardedBlock&>(exit);
    if (block.first == nullptr) gather(block);
    return &block;
  }
  /// Gives the number of instructions that the wave has executed.
  uint64_t run_loop(GuardedLoop& loop, const Running& now, Wave& wave);
  void find_loop(GuardedBlock& head);
  GuardedBlock& meet(const Predecoded& first);
  void gather(GuardedBlock& block);
  /// Runs what is left of a block that is cold, or not all compiled.
  GuardedBlock* finish(GuardedBlock& block, Wave& wave, uint64_t executed_before);
  bool compile_if_hot(jit::EntryPoint& point, const Wave& wave);

  const StepSettings& settings_;
  Predecoder& predecoder_;
  Surroundings& surroundings_;
  uint32_t compile_after_;
  bool ran_compiled_ = false;
  std::unique_ptr<jit::Jit> jit_;
  std::unordered_map<uint64_t, GuardedBlock> by_pc_;
  std::vector<GuardedBlock*> by_site_;
  /// The compiler sees only these, since to decode an instruction is to show it to the observer.
  std::unordered_map<uint64_t, const isa::Instruction*> instructions_;
};

}  // namespace gcn::emu
