#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "emu/analysis/by_address.hpp"
#include "emu/exec/dispatch.hpp"
#include "emu/exec/observer.hpp"
#include "emu/jit/jit.hpp"
#include "emu/semantics/step.hpp"
#include "emu/state/paged_vector.hpp"

namespace gcn::emu {

/// Makes now the tables that the first launch of a process would have to wait for.
void make_tables(const isa::Target& target);

StepSettings step_settings_of(const Dispatch& dispatch);
/// For an instruction of any unit. The step of one that has no semantics raises a fault.
std::unique_ptr<Step> prepare_step(const isa::Instruction& instruction, const StepSettings& settings);

/// An instruction ready to run, linked to those that follow it.
struct Predecoded : jit::EntryPoint {
  /// Null at the end of a bare snippet, and before Predecoder::prepare.
  std::unique_ptr<Step> step;
  uint64_t next_pc = 0;
  Predecoded* next = nullptr;
  /// Where it jumped last.
  Predecoded* target = nullptr;
  bool skipped_by_vskip = false;
  BlockRole role = BlockRole::none;
  /// False where the bytes are no instruction. The step then raises a fault.
  bool is_instruction = false;

  Site site;
  std::vector<Observer*> before;
  std::vector<Observer*> on_access;
  std::vector<Observer*> after;
};

/// Decodes guest code as waves reach it, so that data between functions is never taken for code.
/// Each host thread has its own, and needs no lock.
class Predecoder final : public jit::GuestCode {
 public:
  Predecoder(const StepSettings& settings, const AddressSpace& memory, uint64_t kernel_entry,
             uint64_t end_of_code, std::span<Observer* const> observers)
      : settings_(settings),
        memory_(memory),
        kernel_entry_(kernel_entry),
        end_of_code_(end_of_code),
        observers_(observers) {}

  /// Forgets all that it has decoded, and who has subscribed to it.
  void start_over(std::span<Observer* const> observers) {
    observers_ = observers;
    entries_ = {};
    by_pc_.clear();
    recent_ = {};
  }

  size_t size() const { return entries_.size(); }
  Predecoded& at(uint64_t pc) {
    Predecoded*& recent = recent_[pc / sizeof(uint32_t) % recent_.size()];
    if (recent == nullptr || recent->pc != pc) recent = &look_up(pc);
    return *recent;
  }

  const isa::Instruction* instruction_at(uint64_t pc) override;
  jit::EntryPoint& entry_point(uint64_t pc) override { return at(pc); }
  bool is_whole_program() const override { return true; }
  std::optional<uint64_t> kernel_entry() const override { return kernel_entry_; }

  /// Makes the entry's Step if it has none, which code that is only compiled never needs. Where observers
  /// watch, that has been done. False at the end of a bare snippet.
  bool prepare(Predecoded& entry) const { return entry.step != nullptr || make_step_of(entry); }

  /// What runs after `done` has left the wave at `pc`.
  Predecoded& after(Predecoded& done, uint64_t pc) {
    Predecoded*& link = pc == done.next_pc ? done.next : done.target;
    if (link == nullptr || link->pc != pc) link = &at(pc);
    return *link;
  }

 private:
  Predecoded& look_up(uint64_t pc);
  bool make_step_of(Predecoded& entry) const;
  void decode(Predecoded& entry) const;
  void subscribe(Predecoded& entry) const;

  const StepSettings& settings_;
  const AddressSpace& memory_;
  uint64_t kernel_entry_;
  uint64_t end_of_code_;
  std::span<Observer* const> observers_;
  PagedVector<Predecoded, 32> entries_;
  ByAddress<Predecoded> by_pc_;
  /// Waves resume after every barrier, which is too often for the map.
  std::array<Predecoded*, 1024> recent_{};
};

}  // namespace gcn::emu
