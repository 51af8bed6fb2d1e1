#include "emu/exec/guarded_blocks.hpp"

namespace gcn::emu {

const isa::Instruction* GuardedBlocks::instruction_at(uint64_t pc) {
  const auto found = instructions_.find(pc);
  return found != instructions_.end() ? found->second : nullptr;
}

jit::EntryPoint& GuardedBlocks::entry_point(uint64_t pc) {
  GuardedBlock& block = by_pc_[pc];
  block.pc = pc;
  return block;
}

GuardedBlock& GuardedBlocks::meet(const Predecoded& first) {
  auto& block = static_cast<GuardedBlock&>(entry_point(first.pc));
  if (block.first == nullptr) gather(block);
  if (first.site.number >= by_site_.size()) by_site_.resize(first.site.number + 1);
  return *(by_site_[first.site.number] = &block);
}

void GuardedBlocks::gather(GuardedBlock& block) {
  using enum BlockRole;
  const Predecoded* entry = block.first = &predecoder_.at(block.pc);
  std::vector<const Site*> sites;
  const auto take = [&](BlockRole role) {
    if (entry->role != role || (!sites.empty() && !entry->before.front()->lets_join(sites, entry->site)))
      return false;
    block.entries.push_back(entry);
    sites.push_back(&entry->site);
    if (role != test) instructions_[entry->pc] = &entry->site.instruction;
    // What lies behind the last may be no code.
    if (role != branch && role != stop) entry = &predecoder_.at(entry->next_pc);
    return true;
  };
  // Only few instructions may come before the first access, since a refusal costs them their speed too.
  constexpr size_t kMostBeforeAccess = 8;
  while (take(test)) ++block.tests;
  size_t through_first_access = block.tests != 0 ? 1 : 0;
  const auto take_access = [&] {
    if ((through_first_access == 0 && sites.size() > kMostBeforeAccess) || !take(access)) return false;
    if (through_first_access == 0) through_first_access = sites.size();
    return true;
  };
  while (take_access() || take(scalar) || take(vector)) {
  }
  while (take(sets_exec) || take(scalar)) {
  }
  if (!take(stop)) take(branch);
  if (sites.empty()) return;

  block.size = static_cast<uint32_t>(sites.size());
  block.watched_if_refused =
      through_first_access != 0 ? static_cast<uint32_t>(through_first_access) : block.size;
  block.points.resize(block.size + 1);
  for (uint32_t index = 0; index < block.size; ++index) {
    block.points[index].pc = sites[index]->pc;
    block.points[index].most_instructions = block.size - index;
  }
  block.guard = block.first->before.front()->guard_for(sites);
}

bool GuardedBlocks::compile_if_hot(jit::EntryPoint& point, const Wave& wave) {
  if (point.heat++ < compile_after_ || compile_after_ == UINT32_MAX) return false;
  point.heat = 0;
  restore_float_mode();
  if (!jit_) jit_ = jit::make_jit(settings_, *this, surroundings_, compile_after_);
  if (!jit_) compile_after_ = UINT32_MAX;
  return jit_ && jit_->compile(point, wave);
}

void GuardedBlocks::find_loop(GuardedBlock& head) {
  if (compile_after_ == UINT32_MAX || head.loop) return;
  restore_float_mode();
  head.loop = GuardedLoop::find(head, by_pc_, settings_, surroundings_);
}

uint64_t GuardedBlocks::run_loop(GuardedLoop& loop, const Running& now, Wave& wave) {
  const uint64_t executed_before = wave.executed;
  restore_float_mode();
  loop.run(now, wave);
  return wave.executed - executed_before;
}

GuardedBlock* GuardedBlocks::finish(GuardedBlock& block, Wave& wave, uint64_t executed_before) {
  const auto done = [&] { return wave.executed - executed_before; };
  while (done() < block.size) {
    jit::EntryPoint& point = block.points[done()];
    if (done() >= block.tests &&
        (compile_if_hot(point, wave) || (point.code != nullptr && done() != block.tests))) {
      ran_compiled_ = true;
      jit::EntryPoint& exit = jit_->run(point, wave);
      if (done() == block.size) return arrive(exit, wave);
    }
    const Predecoded& entry = *block.entries[done()];
    restore_float_mode();
    wave.pc = entry.next_pc;
    entry.step->run(wave, surroundings_);
    ++wave.executed;
    --wave.turn_left;
  }
  if (wave.status != WaveStatus::running) return nullptr;
  if (wave.pc <= block.entries.back()->pc && wave.turn_left <= 0) wave.status = WaveStatus::yielding;
  return arrive(entry_point(wave.pc), wave);
}

}  // namespace gcn::emu
