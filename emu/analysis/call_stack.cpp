#include "emu/analysis/call_stack.hpp"

#include <algorithm>

namespace gcn::emu {

void CallStack::follow(const isa::Instruction& instruction, uint64_t pc, const Wave& wave) {
  // Hand-written code may call and never return, which must not use up the host's memory.
  constexpr size_t kMaxCallDepth = 1024;
  const auto returning = std::ranges::find(calls_.rbegin(), calls_.rend(), wave.pc, &Call::return_address);
  if (returning != calls_.rend()) {
    calls_.erase(std::prev(returning.base()), calls_.end());
  } else if (is_call(instruction.op) && calls_.size() < kMaxCallDepth) {
    calls_.push_back({pc, pc + instruction.size, wave.sgpr[kStackPointerSgpr], wave.sgpr[kFramePointerSgpr]});
  }
}

}  // namespace gcn::emu
