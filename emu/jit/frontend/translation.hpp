// What the translators of the three kinds of instruction share, while they add to one region.
#pragma once

#include "emu/jit/frontend/frontend.hpp"
#include "emu/jit/frontend/guest_registers.hpp"
#include "emu/jit/frontend/recipes.hpp"

namespace gcn::emu::jit {

enum class Outcome : uint8_t {
  done,
  /// It is done, and nothing can follow it in this region.
  is_last,
  /// For these two nothing was done. It must begin a region, or is left to its Step.
  must_be_first,
  needs_step,
};

struct Translation {
  const Job& job;
  Builder& ir;
  GuestRegisters registers;
  SampleValues sample;
  Mode mode;
  /// Of the instruction in hand.
  const Liveness::Facts* facts = nullptr;

  /// A store to private memory at one address in all lanes, which later loads take their value from.
  struct PrivateDword {
    Value frame;
    std::optional<Value> root;
    int64_t offset;
    Value lanes;
    Value data;
  };
  List<PrivateDword> private_dwords{};
  /// By Space: whether the region has any other store there.
  std::array<bool, 4> has_stored{};
  /// An atomic or a coherent one is among them.
  bool has_ordered_store = false;
  uint8_t stores_to_buffers = 0;
  /// The most that its atomics take from the wave's turn: see Wave::note_possible_spin.
  int64_t cost_of_spins = 0;
  bool has_loaded_from_buffer = false;
  /// Some instruction has worked on lanes outside EXEC.
  bool crosses_lanes = false;

  bool may_guess(Guess guess) const { return job.distrust.allows({guess, ir.instruction()}); }
  Recorder recorder(Value active) {
    return {ir, job.details.patterns, mode, job.settings.target.alu, active};
  }
  void set_vgpr(unsigned index, Value value) {
    registers.set_vgpr(index, value, facts->inactive_lanes_are_live);
  }
};

Outcome translate_scalar(Translation& translation, const isa::Instruction& instruction, uint64_t pc);
/// s_set_gpr_idx_on and s_set_gpr_idx_off. The instructions between them are left to their Step.
Outcome translate_indexing(Translation& translation, const isa::Instruction& instruction);
Outcome translate_vector(Translation& translation, const isa::Instruction& instruction);
/// ds_swizzle_b32 and ds_bpermute_b32.
Outcome translate_lane_exchange(Translation& translation, const isa::Instruction& instruction);
Outcome translate_access(Translation& translation, const isa::Instruction& instruction);
/// Functions save and restore the idle lanes of some VGPRs, and a full wave has none.
bool is_access_without_lanes(Translation& translation, const isa::Instruction& instruction);

/// Guards that EXEC, which may have been written, is as it was, until that has failed.
void keep_all_lanes(Translation& translation, Value first_exec);
/// The constant that a branch's condition is in the sample wave, under a guard.
std::optional<Value> usual_way(Translation& translation, Value condition);

/// Gives whether there is a next wave. Nothing if the region cannot sweep.
std::optional<Value> pass_to_next_wave(Builder& ir);

}  // namespace gcn::emu::jit
