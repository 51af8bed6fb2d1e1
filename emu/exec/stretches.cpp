#include "emu/exec/stretches.hpp"

namespace gcn::emu {

const isa::Instruction* Stretches::instruction_at(uint64_t pc) {
  const auto found = instructions_.find(pc);
  return found != instructions_.end() ? found->second : nullptr;
}

jit::EntryPoint& Stretches::entry_point(uint64_t pc) {
  Stretch& stretch = by_pc_[pc];
  stretch.pc = pc;
  return stretch;
}

Stretch& Stretches::meet(const Predecoded& first) {
  auto& stretch = static_cast<Stretch&>(entry_point(first.pc));
  if (stretch.first == nullptr) gather(stretch);
  if (first.site.number >= by_site_.size()) by_site_.resize(first.site.number + 1);
  return *(by_site_[first.site.number] = &stretch);
}

void Stretches::gather(Stretch& stretch) {
  using enum StretchRole;
  const Predecoded* entry = stretch.first = &predecoder_.at(stretch.pc);
  std::vector<const Site*> sites;
  const auto take = [&](StretchRole role) {
    if (entry->role != role) return false;
    stretch.entries.push_back(entry);
    sites.push_back(&entry->site);
    instructions_[entry->pc] = &entry->site.instruction;
    // What lies behind the last may be no code.
    if (role != branch && role != stop) entry = &predecoder_.at(entry->next_pc);
    return true;
  };
  // Only behind an access, since a refusal then costs just that one its speed.
  const bool starts_with_access = take(access);
  const auto take_access = [&] {
    return starts_with_access && entry->role == access &&
           entry->before.front()->lets_join(sites, entry->site) && take(access);
  };
  while (take_access() || take(scalar) || take(vector)) {
  }
  while (take(sets_exec) || take(scalar)) {
  }
  if (!take(stop)) take(branch);
  if (sites.empty()) return;

  stretch.size = static_cast<uint32_t>(sites.size());
  stretch.points.resize(stretch.size);
  for (uint32_t index = 0; index < stretch.size; ++index) {
    stretch.points[index].pc = sites[index]->pc;
    stretch.points[index].most_instructions = stretch.size - index;
  }
  stretch.waiver = stretch.first->before.front()->waiver_for(sites);
}

bool Stretches::compile_if_hot(jit::EntryPoint& point, const Wave& wave) {
  if (point.heat++ < compile_after_ || compile_after_ == UINT32_MAX) return false;
  point.heat = 0;
  restore_float_mode();
  if (!jit_) jit_ = jit::make_jit(settings_, *this, surroundings_);
  if (!jit_) compile_after_ = UINT32_MAX;
  return jit_ && jit_->compile(point, wave);
}

Stretch* Stretches::finish(Stretch& stretch, Wave& wave, uint64_t executed_before) {
  const auto done = [&] { return wave.executed - executed_before; };
  while (done() < stretch.size) {
    jit::EntryPoint& point = stretch.points[done()];
    if (compile_if_hot(point, wave) || (point.code != nullptr && done() != 0)) {
      ran_compiled_ = true;
      jit::EntryPoint& exit = jit_->run(point, wave);
      if (done() == stretch.size) return arrive(exit, wave);
    }
    const Predecoded& entry = *stretch.entries[done()];
    restore_float_mode();
    wave.pc = entry.next_pc;
    entry.step->run(wave, surroundings_);
    ++wave.executed;
    --wave.turn_left;
  }
  if (wave.status != WaveStatus::running) return nullptr;
  if (wave.pc <= stretch.entries.back()->pc && wave.turn_left <= 0) wave.status = WaveStatus::yielding;
  return arrive(entry_point(wave.pc), wave);
}

}  // namespace gcn::emu
