#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "emu/debug/replay/wave_id.hpp"
#include "emu/exec/observer.hpp"

namespace gcn::debug {

inline constexpr unsigned kStackPointerSgpr = 32;
inline constexpr unsigned kFramePointerSgpr = 33;

/// A call that has not returned.
struct Call {
  /// The guest address of the calling instruction.
  uint64_t pc = 0;
  uint64_t return_address = 0;
  /// The caller's.
  uint32_t stack_pointer = 0;
  uint32_t frame_pointer = 0;
};

/// LLVM writes no unwind information for AMDGPU, so calls and returns are followed as they happen.
class CallStacks {
 public:
  /// Call it after each instruction that `matters`.
  void follow(const emu::Running& now, const emu::Site& site);
  static bool matters(const isa::Instruction& instruction);
  void forget(WaveId wave) { stacks_.erase(wave); }

  /// The outermost first.
  std::span<const Call> of(WaveId wave) const;
  size_t bytes() const;

 private:
  std::map<WaveId, std::vector<Call>> stacks_;
};

}  // namespace gcn::debug
