// Finds results that nothing reads, so that compiled code need not compute or store them.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <unordered_map>

#include "emu/analysis/instruction_source.hpp"
#include "emu/semantics/step.hpp"
#include "isa/codec/registers.hpp"

namespace gcn::emu {

/// A set of scalar registers, with SCC after the last.
using ScalarSet = std::bitset<isa::kScalarFileSize + 1>;
using VgprSet = std::bitset<isa::kVectorFileSize>;
inline constexpr unsigned kScc = isa::kScalarFileSize;

ScalarSet scalar_pair(unsigned first);

struct RegisterEffects {
  /// False where the sets below may leave something out: indexed registers, registers out of range, or the
  /// end of a wave that users may look at.
  bool are_known = false;
  ScalarSet scalar_reads;
  ScalarSet scalar_writes;
  VgprSet vector_reads;
  /// Those that are overwritten whole, in every active lane.
  VgprSet vector_overwrites;
  bool reads_inactive_lanes = false;
  /// The second is false where the new EXEC is sure to be a subset of the old.
  bool writes_exec = false;
  bool switches_lanes_on = false;
  /// The next instruction, and a branch's target.
  std::optional<uint64_t> next;
  std::optional<uint64_t> target;
  /// A cache of `Liveness::effects_at(*next)`.
  mutable const RegisterEffects* of_next = nullptr;
};

/// Looks a short way ahead, and takes a register to be live when in doubt.
class Liveness {
 public:
  Liveness(const StepSettings& settings, InstructionSource& code) : settings_(settings), code_(code) {}

  const RegisterEffects& effects_at(uint64_t pc);

  /// Whether the code from `pc` branches or ends within `count` instructions.
  bool branches_within(int count, uint64_t pc);

  /// Whether every path from `pc` overwrites these before it reads them.
  bool are_dead(ScalarSet registers, uint64_t pc);
  /// Those of the VGPRs just `written` that the code from `pc` may read. `exec_has_changed` says whether EXEC
  /// was written between the write and `pc`.
  VgprSet live_vgprs(const VgprSet& written, uint64_t pc, bool exec_has_changed);

 private:
  bool are_dead(ScalarSet registers, uint64_t pc, int& budget);
  const RegisterEffects& effects_after(const RegisterEffects& effects);
  RegisterEffects work_out(const isa::Instruction& instruction, uint64_t pc) const;

  const StepSettings& settings_;
  InstructionSource& code_;
  std::unordered_map<uint64_t, RegisterEffects> effects_;
};

}  // namespace gcn::emu
