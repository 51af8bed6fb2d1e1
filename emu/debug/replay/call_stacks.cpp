#include "emu/debug/replay/call_stacks.hpp"

#include <algorithm>

#include "isa/codec/instruction.hpp"

namespace gcn::debug {

bool CallStacks::matters(const isa::Instruction& instruction) {
  using isa::Op;
  return instruction.op == Op::s_swappc_b64 || instruction.op == Op::s_call_b64 ||
         instruction.op == Op::s_setpc_b64;
}

void CallStacks::follow(const emu::Running& now, const emu::Site& site) {
  // Code that calls and never returns must not use up the host's memory.
  constexpr size_t kMaxCallDepth = 1024;
  const WaveId id = WaveId::of(now);
  std::vector<Call>& stack = stacks_[id];
  const auto returning = std::ranges::find(stack.rbegin(), stack.rend(), now.wave.pc, &Call::return_address);
  if (returning != stack.rend()) {
    stack.erase(std::prev(returning.base()), stack.end());
  } else if (site.instruction.op != isa::Op::s_setpc_b64 && stack.size() < kMaxCallDepth) {
    stack.push_back({site.pc, site.pc + site.instruction.size, now.wave.sgpr[kStackPointerSgpr],
                     now.wave.sgpr[kFramePointerSgpr]});
  }
  if (stack.empty()) forget(id);
}

std::span<const Call> CallStacks::of(WaveId wave) const {
  const auto found = stacks_.find(wave);
  return found == stacks_.end() ? std::span<const Call>() : found->second;
}

size_t CallStacks::bytes() const {
  size_t total = 0;
  for (const auto& entry : stacks_) total += 2 * sizeof entry + entry.second.size() * sizeof(Call);
  return total;
}

}  // namespace gcn::debug
