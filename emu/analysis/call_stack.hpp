// The calls that a wave is in. LLVM writes no unwind information for AMDGPU, so the checker and the debugger
// follow calls and returns as they happen.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "emu/state/wave.hpp"
#include "isa/codec/instruction.hpp"

namespace gcn::emu {

/// By LLVM's calling convention.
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

constexpr bool is_call(isa::Op op) { return op == isa::Op::s_swappc_b64 || op == isa::Op::s_call_b64; }
constexpr bool may_call_or_return(isa::Op op) { return is_call(op) || op == isa::Op::s_setpc_b64; }

class CallStack {
 public:
  /// After `wave` has executed an instruction at `pc` that may call or return.
  void follow(const isa::Instruction& instruction, uint64_t pc, const Wave& wave);
  void clear() { calls_.clear(); }

  /// The outermost first.
  std::span<const Call> calls() const { return calls_; }

 private:
  std::vector<Call> calls_;
};

}  // namespace gcn::emu
