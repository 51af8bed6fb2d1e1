// Finds results that nothing reads, so that compiled code need not compute or store them.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <unordered_map>

#include "emu/jit/jit.hpp"
#include "isa/codec/registers.hpp"

namespace gcn::emu::jit {

/// A set of scalar registers, with SCC after the last.
using ScalarSet = std::bitset<isa::kScalarFileSize + 1>;
using VgprSet = std::bitset<isa::kVectorFileSize>;
inline constexpr unsigned kScc = isa::kScalarFileSize;

ScalarSet scalar_pair(unsigned first);

struct Effects {
  /// False where the sets below may leave something out: indexed registers, registers out of range, or the
  /// end of a wave that users may look at.
  bool are_known = false;
  ScalarSet scalar_reads;
  ScalarSet scalar_writes;
  VgprSet vector_reads;
  /// Those that are overwritten whole, in every active lane.
  VgprSet vector_overwrites;
  bool reads_inactive_lanes = false;
  /// It writes EXEC, and may then give it more lanes.
  bool writes_exec = false;
  bool switches_lanes_on = false;
  /// The next instruction, and a branch's target.
  std::optional<uint64_t> next;
  std::optional<uint64_t> target;
  /// Saves looking it up again.
  mutable const Effects* of_next = nullptr;
};

/// Looks a short way ahead, and takes a register to be live when in doubt.
class Liveness {
 public:
  Liveness(const StepSettings& settings, GuestCode& code) : settings_(settings), code_(code) {}

  const Effects& effects_at(uint64_t pc);

  /// Or ends, within that many instructions from `pc`.
  bool branches_within(int count, uint64_t pc);

  /// Whether every path from `pc` overwrites these before it reads them.
  bool are_dead(ScalarSet registers, uint64_t pc);
  /// Those of the VGPRs just `written` that the code from `pc` may read. `exec_has_changed` since then.
  VgprSet live_vgprs(const VgprSet& written, uint64_t pc, bool exec_has_changed);

 private:
  bool are_dead(ScalarSet registers, uint64_t pc, int& budget);
  const Effects& effects_after(const Effects& effects);
  Effects work_out(const isa::Instruction& instruction, uint64_t pc) const;

  const StepSettings& settings_;
  GuestCode& code_;
  std::unordered_map<uint64_t, Effects> effects_;
};

}  // namespace gcn::emu::jit
