#include "emu/check/call_stack.hpp"

#include <algorithm>

namespace gcn::check {

void CallStack::follow(const SiteFacts& facts, const emu::Wave& wave) {
  // Hand-written code may switch between coroutines with s_swappc_b64, and never return.
  constexpr size_t kMaxDepth = 4096;
  const isa::Operand& target = facts.instruction.src[0];
  const bool returns =
      !calls_.empty() && target.is_scalar() &&
      wave.sgpr_pair(target.index) == calls_.back()->site.pc + calls_.back()->instruction.size;
  if (returns) {
    calls_.pop_back();
  } else if (facts.instruction.op != isa::Op::s_setpc_b64 && calls_.size() < kMaxDepth) {
    calls_.push_back(&facts);
  }
  const auto located = std::find_if(calls_.rbegin(), calls_.rend(),
                                    [](const SiteFacts* call) { return call->line != nullptr; });
  located_ = located == calls_.rend() ? nullptr : *located;
}

}  // namespace gcn::check
