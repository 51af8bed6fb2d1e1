#include "emu/exec/wave_runner.hpp"

#include <utility>

#include <fmt/core.h>

#include "isa/codec/codec.hpp"

namespace gcn::emu {
namespace {

Wave& wave_of(Wave& wave) { return wave; }
Wave& wave_of(Workgroup& group) { return group.waves[group.current_wave]; }

/// False after a fault, or if none can run.
bool pass_to_later_wave(Workgroup& group) {
  Wave& wave = wave_of(group);
  if (wave.status == WaveStatus::faulted) return false;
  for (Wave& next : std::span(group.waves).subspan(wave.index + 1)) {
    if (next.status != WaveStatus::running) continue;
    group.end_turn_of(wave);
    group.begin_turn_of(next);
    return true;
  }
  return false;
}

}  // namespace

WaveRunner::WaveRunner(const Dispatch& dispatch, const StepSettings& settings, const AddressSpace& memory,
                       Gds& gds, std::span<Observer* const> observers)
    : key_(key_of(dispatch, observers)),
      settings_(settings),
      predecoder_(settings_, memory, dispatch.entry, dispatch.end_of_code, observers),
      surroundings_{.memory = &memory, .gds = &gds},
      jit_(settings_, predecoder_, surroundings_),
      blocks_(settings_, predecoder_, surroundings_) {}

bool WaveRunner::suits(const Dispatch& dispatch, std::span<Observer* const> observers) const {
  return key_ == key_of(dispatch, observers);
}

void WaveRunner::begin_launch(const Dispatch& dispatch, const Occupancy& occupancy,
                              std::span<Observer* const> observers) {
  if (!observers.empty()) predecoder_.start_over(observers);
  constexpr uint64_t kManyWaves = 100;
  // In a small launch, what has run a few times may well not run again.
  constexpr uint32_t kPatience = 3;
  const bool is_large = dispatch.total_groups() >= kManyWaves / occupancy.waves_per_group;
  const uint32_t compile_after = is_large || dispatch.compile_after == UINT32_MAX
                                     ? dispatch.compile_after
                                     : dispatch.compile_after * kPatience;
  jit_.begin_launch(compile_after, is_large);
  blocks_.begin_launch(compile_after, is_large);
  instructions_ = 0;
  surroundings_.host = dispatch.host;
}

inline Predecoded* WaveRunner::enter(Predecoded& entry, Wave& wave) {
  if (predecoder_.prepare(entry)) [[likely]] {
    return &entry;
  }
  wave.status = WaveStatus::ended;
  return nullptr;
}

inline Predecoded* WaveRunner::execute(Predecoded& entry, Wave& wave) {
  wave.pc = entry.next_pc;
  if (!wave.mode.has(Mode::kSkipVector) || !entry.skipped_by_vskip) entry.step->run(wave, surroundings_);
  if (wave.status == WaveStatus::faulted) [[unlikely]] {
    blame(entry, wave);
    return nullptr;
  }
  wave.finish_instruction(entry.site.pc);
  if (wave.status != WaveStatus::running) return nullptr;
  return enter(predecoder_.after(entry, wave.pc), wave);
}

// Compiling costs as much as some fifty runs in the interpreter. A launch of many waves is sure to earn that
// back, and so compiles from its entry on, which tells each region the most. A loop that grew hot before that
// would be compiled twice.
bool WaveRunner::may_start_compiled(const Dispatch& dispatch) {
  const Predecoded& entry = predecoder_.at(dispatch.entry);
  const bool is_hot = entry.code != nullptr || entry.heat >= jit_.compile_after() / 2 || jit_.is_eager();
  starts_compiled_ = starts_compiled_ || (is_hot && jit_.make());
  return starts_compiled_;
}

template <class Runner>
Predecoded* WaveRunner::leave_compiled(jit::EntryPoint& exit, Runner& runner) {
  for (auto* at = static_cast<Predecoded*>(&exit);; at = static_cast<Predecoded*>(&jit_->run(*at, runner))) {
    Wave& wave = wave_of(runner);
    if (wave.status == WaveStatus::faulted) blame(*at, wave);
    if (wave.status != WaveStatus::running) return nullptr;
    if (jit_.compile_if_hot(*at, wave)) continue;
    restore_float_mode();
    return enter(*at, wave) != nullptr ? execute(*at, wave) : nullptr;
  }
}

template <class Runner>
void WaveRunner::run_turn_from(Predecoded* entry, Runner& runner) {
  while (entry != nullptr) {
    if (entry->code != nullptr || jit_.compile_if_hot(*entry, wave_of(runner))) {
      entry = leave_compiled(jit_->run(*entry, runner), runner);
    } else {
      restore_float_mode();
      entry = execute(*entry, wave_of(runner));
    }
  }
}

void WaveRunner::run_turn(Wave& wave) { run_turn_from(enter(predecoder_.at(wave.pc), wave), wave); }

void WaveRunner::run_turn(Workgroup& group) {
  Wave& wave = wave_of(group);
  Predecoded& entry = predecoder_.at(wave.pc);
  run_turn_from(
      jit_ && jit_->remembers(wave) ? leave_compiled(jit_->run(entry, group), group) : enter(entry, wave),
      group);
}

void WaveRunner::run_turns(Workgroup& group, std::span<std::byte> lds, uint64_t last_start) {
  surroundings_.lds = lds;
  surroundings_.listener = nullptr;
  do {
    Wave& wave = wave_of(group);
    const uint64_t executed_before = wave.executed;
    run_turn(wave);
    instructions_ += wave.executed - executed_before;
  } while (instructions_ < last_start && pass_to_later_wave(group));
}

void WaveRunner::run_many_turns(Workgroup& group, std::span<std::byte> lds) {
  surroundings_.lds = lds;
  surroundings_.listener = nullptr;
  const uint64_t executed_before = executed_by(group);
  if (jit_) jit_->forget_waves();
  do {
    run_turn(group);
  } while (pass_to_later_wave(group));
  instructions_ += executed_by(group) - executed_before;
}

void WaveRunner::finish_first_turn(jit::EntryPoint& exit, Workgroup& group) {
  run_turn_from(leave_compiled(exit, group), group);
  while (pass_to_later_wave(group)) run_turn(group);
}

void WaveRunner::run_carefully(Workgroup& group, std::span<std::byte> lds, uint64_t stop_at,
                               const std::atomic<bool>& pause) {
  surroundings_.lds = lds;
  restore_float_mode();
  // How many instructions run watched before a block is tried again.
  size_t watched = blocks_.run_turns(group, instructions_, stop_at);
  Wave& wave = group.waves[group.current_wave];
  if (wave.status != WaveStatus::running) return;
  const uint32_t wave_bit = 1U << wave.index;
  const Running now{group, wave, lds};
  observed_wave_ = &now;
  const auto paused = [&pause] { return pause.load(std::memory_order_relaxed); };

  Predecoded* next = enter(predecoder_.at(wave.pc), wave);
  while (next != nullptr && instructions_ < stop_at && !paused()) {
    if (watched == 0 && next->role != BlockRole::none) {
      watched = blocks_.run_wave(group, instructions_, stop_at);
      next = wave.status == WaveStatus::running ? enter(predecoder_.at(wave.pc), wave) : nullptr;
      continue;
    }
    Predecoded& entry = *next;
    if (watched != 0) --watched;
    if ((group.announced_waves & wave_bit) == 0) {
      for (Observer* observer : entry.before) observer->before(now, entry.site);
      if (paused()) {
        group.announced_waves |= wave_bit;
        break;
      }
    }
    group.announced_waves &= ~wave_bit;
    observed_entry_ = &entry;
    surroundings_.listener = entry.on_access.empty() ? nullptr : this;
    next = execute(entry, wave);
    if (wave.status == WaveStatus::faulted) break;
    for (Observer* observer : entry.after) observer->after(now, entry.site);
    ++instructions_;
  }
  observed_wave_ = nullptr;
}

void WaveRunner::on_access(const Wave& /*wave*/, const Access& access) {
  for (Observer* observer : observed_entry_->on_access) {
    observer->on_access(*observed_wave_, observed_entry_->site, access);
  }
}

void WaveRunner::blame(const Predecoded& entry, Wave& wave) {
  Fault& fault = *surroundings_.fault;
  wave.pc = fault.places.front().pc = entry.site.pc;
  if (entry.is_instruction) {
    fault.message =
        fmt::format("{}: {}", isa::to_string(settings_.target, entry.site.instruction), fault.message);
  }
}

FreshRegisters WaveRunner::fresh_registers(const Dispatch& dispatch) {
  if (!fresh_registers_ && jit_ && !settings_.registers_are_shown)
    fresh_registers_ = jit_->liveness().fresh_at(dispatch.entry);
  if (!fresh_registers_) {
    // Only the registers of the first wave are ever shown. Observers must not be shown code that may never
    // run.
    StepSettings unseen = settings_;
    unseen.registers_are_shown = false;
    Predecoder unwatched(unseen, *surroundings_.memory, dispatch.entry, dispatch.end_of_code, {});
    fresh_registers_ = Liveness(unseen, unwatched).fresh_at(dispatch.entry);
  }
  return *fresh_registers_;
}

Fault WaveRunner::take_fault() { return *std::exchange(surroundings_.fault, std::nullopt); }

}  // namespace gcn::emu
