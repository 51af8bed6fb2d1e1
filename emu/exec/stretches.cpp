#include "emu/exec/stretches.hpp"

namespace gcn::emu {

const isa::Instruction* Stretches::instruction_at(uint64_t pc) {
  const Predecoded& entry = predecoder_.at(pc);
  return entry.waivable ? &entry.site.instruction : nullptr;
}

jit::EntryPoint& Stretches::entry_point(uint64_t pc) {
  return points_.try_emplace(pc, jit::EntryPoint{.pc = pc}).first->second;
}

const Stretch& Stretches::gather(Predecoded& first) {
  auto stretch = std::make_unique<Stretch>();
  for (Predecoded* entry = &first;; entry = &predecoder_.at(entry->next_pc)) {
    stretch->entries.push_back(entry);
    stretch->points.push_back(&entry_point(entry->pc));
    if (!entry->waivable) break;
    stretch->sites.push_back(&entry->site);
  }
  if (first.site.number >= by_site_.size()) by_site_.resize(first.site.number + 1);
  return *(by_site_[first.site.number] = std::move(stretch));
}

bool Stretches::compile_if_hot(jit::EntryPoint& point, Mode mode) {
  if (point.heat++ < compile_after_ || compile_after_ == UINT32_MAX) return false;
  point.heat = 0;
  if (!jit_) jit_ = jit::make_jit(settings_, *this, surroundings_);
  if (!jit_) compile_after_ = UINT32_MAX;
  return jit_ && jit_->compile(point, mode);
}

void Stretches::run(const Stretch& stretch, Wave& wave) {
  const uint64_t executed_before = wave.executed;
  const auto done = [&] { return wave.executed - executed_before; };
  while (done() < stretch.sites.size()) {
    jit::EntryPoint& point = *stretch.points[done()];
    if (compile_if_hot(point, wave.mode) || point.code != nullptr) {
      jit_->run(point, wave);
      jit_->restore_float_mode();
      if (done() == stretch.sites.size()) break;
    }
    const Predecoded& entry = *stretch.entries[done()];
    wave.pc = entry.next_pc;
    entry.step->run(wave, surroundings_);
    ++wave.executed;
    --wave.turn_left;
  }
}

}  // namespace gcn::emu
