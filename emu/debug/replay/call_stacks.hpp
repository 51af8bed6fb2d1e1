#pragma once

#include <map>
#include <span>

#include "emu/analysis/call_stack.hpp"
#include "emu/debug/replay/wave_id.hpp"
#include "emu/exec/observer.hpp"

namespace gcn::debug {

using emu::Call;

/// Of the waves that are in a call.
class CallStacks {
 public:
  /// After each instruction that may call or return.
  void follow(const emu::Running& now, const emu::Site& site) {
    emu::CallStack& stack = stacks_[WaveId::of(now)];
    stack.follow(site.instruction, site.pc, now.wave);
    if (stack.calls().empty()) forget(WaveId::of(now));
  }
  void forget(WaveId wave) { stacks_.erase(wave); }

  /// The outermost first.
  std::span<const Call> of(WaveId wave) const {
    const auto found = stacks_.find(wave);
    return found == stacks_.end() ? std::span<const Call>() : found->second.calls();
  }

  size_t bytes() const {
    size_t total = 0;
    for (const auto& entry : stacks_) total += 2 * sizeof entry + entry.second.calls().size_bytes();
    return total;
  }

 private:
  std::map<WaveId, emu::CallStack> stacks_;
};

}  // namespace gcn::debug
