#include "emu/exec/stretches.hpp"

namespace gcn::emu {
namespace {

bool can_be_in_body(const Predecoded& entry) {
  return entry.role == StretchRole::scalar || entry.role == StretchRole::vector;
}

}  // namespace

const isa::Instruction* Stretches::instruction_at(uint64_t pc) {
  const Predecoded& entry = predecoder_.at(pc);
  return can_be_in_body(entry) ? &entry.site.instruction : nullptr;
}

jit::EntryPoint& Stretches::entry_point(uint64_t pc) {
  const auto [place, is_new] = points_.try_emplace(pc);
  if (is_new) place->second.pc = pc;
  return place->second;
}

const Stretch& Stretches::gather(Predecoded& first) {
  auto stretch = std::make_unique<Stretch>();
  Predecoded* entry = &first;
  const auto take = [&] {
    stretch->entries.push_back(entry);
    stretch->sites.push_back(&entry->site);
    stretch->points.push_back(&entry_point(entry->pc));
    // What lies behind a branch may be no code.
    if (entry->role != StretchRole::branch) entry = &predecoder_.at(entry->next_pc);
  };
  if (entry->role == StretchRole::access) {
    if (compile_after_ != UINT32_MAX && settings_.simd >= HostSimd::avx2) {
      stretch->transfer = jit::plan_transfer(entry->site.instruction, settings_);
    }
    take();
    stretch->body_begin = 1;
  }
  while (can_be_in_body(*entry)) take();
  stretch->tail_begin = static_cast<uint32_t>(stretch->sites.size());
  while (entry->role == StretchRole::sets_exec || entry->role == StretchRole::scalar) take();
  if (entry->role == StretchRole::branch) take();

  if (first.site.number >= by_site_.size()) by_site_.resize(first.site.number + 1);
  return *(by_site_[first.site.number] = std::move(stretch));
}

bool Stretches::compile_if_hot(jit::EntryPoint& point, Mode mode) {
  if (point.heat++ < compile_after_ || compile_after_ == UINT32_MAX) return false;
  point.heat = 0;
  restore_float_mode();
  if (!jit_) jit_ = jit::make_jit(settings_, *this, surroundings_);
  if (!jit_) compile_after_ = UINT32_MAX;
  return jit_ && jit_->compile(point, mode);
}

void Stretches::run(const Stretch& stretch, Wave& wave) {
  const uint64_t executed_before = wave.executed;
  const auto done = [&] { return wave.executed - executed_before; };
  const auto interpret = [&](const Predecoded& entry) {
    restore_float_mode();
    entry.step->run(wave, surroundings_);
  };
  const auto count = [&wave] {
    ++wave.executed;
    --wave.turn_left;
  };
  if (stretch.body_begin != 0) {
    const Predecoded& entry = *stretch.entries.front();
    const std::optional<jit::Transfer>& transfer = stretch.transfer;
    wave.pc = entry.next_pc;
    surroundings_.listener = nullptr;
    if (!transfer || !transfer->attempt(*transfer, wave, surroundings_)) interpret(entry);
    count();
  }
  while (done() < stretch.tail_begin) {
    jit::EntryPoint& point = *stretch.points[done()];
    if (compile_if_hot(point, wave.mode) || point.code != nullptr) {
      jit_->run(point, wave);
      ran_compiled_ = true;
      if (done() == stretch.tail_begin) break;
    }
    const Predecoded& entry = *stretch.entries[done()];
    wave.pc = entry.next_pc;
    interpret(entry);
    count();
  }
}

}  // namespace gcn::emu
