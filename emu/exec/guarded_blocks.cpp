#include "emu/exec/guarded_blocks.hpp"

#include <algorithm>
#include <utility>

namespace gcn::emu {

void GuardedBlocks::begin_launch(uint32_t compile_after, bool is_eager) {
  forget_launch();
  ++launch_number_;
  stopped_wave_ = nullptr;
  jit_.begin_launch(compile_after, is_eager);
}

uint32_t GuardedBlocks::run_turns(Workgroup& group, uint64_t& instructions, uint64_t stop_at) {
  if ((group.announced_waves >> group.current_wave & 1) != 0) return 1;
  // The worker keeps the state of the very first wave at the moment when it ends.
  if (group.residency.number == 0 || group.announced_waves != 0) return 0;
  if (single_turns_ != 0) {
    --single_turns_;
    return 0;
  }
  if (!std::ranges::all_of(group.waves, ShownAddress::can_show, &Wave::pc)) return 0;
  const auto turn = [&group] { return std::pair(group.current_wave, group.barriers_passed); };
  const auto first_turn = turn();
  const uint32_t watched = run(group, true, instructions, stop_at);
  // To seat all waves costs more than it saves if each must soon be watched.
  if (watched != 0 && turn() == first_turn) single_turns_ = static_cast<uint32_t>(2 * group.waves.size());
  return watched;
}

uint32_t GuardedBlocks::run(Workgroup& group, bool may_pass_turn, uint64_t& instructions, uint64_t stop_at) {
  const Predecoded& first = predecoder_.at(group.waves[group.current_wave].pc);
  if (instructions >= stop_at || first.role == BlockRole::none) return 1;
  group_ = &group;
  observer_ = first.before.front();
  room_ = stop_at - instructions;
  barriers_told_ = group.barriers_passed;
  surroundings_.listener = nullptr;
  const GuardedBlock* const refused = run_blocks(may_pass_turn);
  instructions = stop_at - room_;
  return refused != nullptr ? refused->watched_if_refused : 0;
}

const GuardedBlock* GuardedBlocks::run_blocks(bool may_pass_turn) {
  // Compiled code is not entered again where it has just stopped.
  const jit::EntryPoint* exit = nullptr;
  while (current_wave().status == WaveStatus::running) {
    Wave& wave = current_wave();
    GuardedBlock& block = block_at(predecoder_.at(wave.pc));
    const Refusal refusal = std::exchange(refusal_, Refusal::none);
    if (!block.guard || refusal == Refusal::by_guard || wave.mode.has(Mode::kSkipVector | Mode::kGprIndexing))
      return &block;
    const bool is_at_rest = observer_->is_at_rest(now(wave));
    jit::EntryPoint& gate = *block.gates[is_at_rest ? 1 : 0];
    if (refusal == Refusal::none && exit != &gate && room_ > longest_turn() &&
        (gate.code != nullptr || jit_.compile_if_hot(gate, wave))) {
      exit = &run_compiled(
          gate, may_pass_turn && room_ > longest_group_turn_for(longest_turn(), group_->waves.size()));
      continue;
    }
    exit = nullptr;
    if ((refusal == Refusal::for_loop || (!is_at_rest && admit_to_loop(block, wave))) &&
        run_loop(*block.loop, wave))
      continue;
    if (block.size > room_ || !block.guard->admits(now(wave))) return &block;
    for (const Predecoded* entry : block.entries) interpret(*entry, wave);
    if (block.entries.back()->role == BlockRole::jump) block.guard->has_jumped(now(wave));
  }
  return nullptr;
}

const jit::EntryPoint& GuardedBlocks::run_compiled(jit::EntryPoint& gate, bool may_pass_turn) {
  const std::span<Wave> waves = may_pass_turn ? std::span(group_->waves) : std::span(&current_wave(), 1);
  const uint64_t even_edition = ShownAddress::edition_of(gate.pc) / 2 * 2;
  for (Wave& wave : waves) {
    wave.pc = &wave == &current_wave()
                  ? gate.pc
                  : ShownAddress::of_gate(wave.pc, even_edition + (observer_->is_at_rest(now(wave)) ? 1 : 0));
    room_ += wave.executed;
  }
  if (may_pass_turn) jit_->forget_waves();
  const jit::EntryPoint& exit = may_pass_turn ? jit_->run(gate, *group_) : jit_->run(gate, current_wave());
  jit_->restore_float_mode();
  for (Wave& wave : waves) {
    wave.pc = wave.pc != kWild ? ShownAddress::pc_of(wave.pc) : wild_pc_;
    room_ -= wave.executed;
  }

  Wave& wave = current_wave();
  if (refusal_ != Refusal::none) wave.status = WaveStatus::running;
  // The worker tells of the end of the last turn.
  if (stopped_wave_ == &wave && wave.status >= WaveStatus::at_barrier) stopped_wave_ = nullptr;
  tell_of_stop();
  if (wave.status != WaveStatus::running) return exit;
  // The rest of a block that has been admitted is cold, or one of the compiler's guesses has failed.
  for (bool is_over = ShownAddress::is_gate(exit.pc); !is_over;) {
    const Predecoded& entry = predecoder_.at(wave.pc);
    interpret(entry, wave);
    is_over = ends_block(entry.pc);
    if (entry.role == BlockRole::jump) jumping_guard_->has_jumped(now(wave));
  }
  return exit;
}

void GuardedBlocks::interpret(const Predecoded& entry, Wave& wave) {
  wave.pc = entry.next_pc;
  entry.step->run(wave, surroundings_);
  wave.finish_instruction(entry.pc);
  --room_;
}

bool GuardedBlocks::ask_loop(GuardedBlock& head, const Wave& wave) {
  if (!head.loop && ++head.laps == kLapsBeforeLoop && jit_.may_compile())
    head.loop = GuardedLoop::find(head, blocks(), settings_, surroundings_);
  return head.loop && head.loop->admits(now(wave));
}

bool GuardedBlocks::run_loop(GuardedLoop& loop, Wave& wave) {
  const uint64_t executed_before = wave.executed;
  if (room_ > longest_turn()) loop.run(wave);
  room_ -= wave.executed - executed_before;
  return wave.executed != executed_before;
}

void GuardedBlocks::tell_of_stopped_wave() {
  const Wave& wave = *std::exchange(stopped_wave_, nullptr);
  if (wave.status == WaveStatus::ended) observer_->wave_ends(now(wave));
  if (barriers_told_ == group_->barriers_passed) return;
  barriers_told_ = group_->barriers_passed;
  observer_->barrier_releases(*group_);
}

}  // namespace gcn::emu
