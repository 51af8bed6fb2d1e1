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
using VgprSet = std::bitset<isa::kVgprCount>;
inline constexpr unsigned kScc = isa::kScalarFileSize;

ScalarSet scalar_pair(unsigned first);

struct Effects {
  /// False where the sets below may leave something out: indexed registers, registers out of range, or the
  /// end of the wave, where users look at all of them.
  bool are_known = false;
  ScalarSet scalar_reads;
  ScalarSet scalar_writes;
  VgprSet vector_reads;
  /// Those that are overwritten whole, in every active lane.
  VgprSet vector_overwrites;
  /// The next instruction, and a branch's target.
  std::optional<uint64_t> next;
  std::optional<uint64_t> target;
};

/// Looks a short way ahead, and takes a register to be live when in doubt.
class Liveness {
 public:
  Liveness(const StepSettings& settings, GuestCode& code) : settings_(settings), code_(code) {}

  const Effects& effects_at(uint64_t pc);

  /// Whether every path from `pc` overwrites these before it reads them.
  bool are_dead(ScalarSet registers, uint64_t pc);
  /// Whether the code from `pc` overwrites the active lanes of this VGPR before it reads it.
  bool is_dead_vgpr(unsigned vgpr, uint64_t pc);

 private:
  bool are_dead(ScalarSet registers, uint64_t pc, int& budget);
  Effects work_out(const isa::Instruction& instruction, uint64_t pc) const;

  const StepSettings& settings_;
  GuestCode& code_;
  std::unordered_map<uint64_t, Effects> effects_;
};

}  // namespace gcn::emu::jit
