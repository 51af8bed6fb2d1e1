#pragma once

#include <span>

#include "emu/analysis/call_stack.hpp"
#include "emu/check/site_facts.hpp"

namespace gcn::check {

/// Decides which instruction a wave's findings name. Library code has no source lines, so within it they name
/// the call that led there.
class Blame {
 public:
  void reset() {
    stack_.clear();
    caller_ = nullptr;
  }

  /// After an instruction that may call or return. `facts_at` gives the SiteFacts of a call's address.
  template <class FactsAt>
  void follow(const SiteFacts& facts, const emu::Wave& wave, FactsAt facts_at) {
    stack_.follow(facts.instruction, facts.site.pc, wave);
    caller_ = nullptr;
    for (size_t depth = calls().size(); depth-- > 0 && caller_ == nullptr;) {
      const SiteFacts& call = facts_at(calls()[depth].pc);
      if (call.line != nullptr) caller_ = &call;
    }
  }

  const SiteFacts& blame(const SiteFacts& facts) const {
    return caller_ == nullptr || facts.line != nullptr ? facts : *caller_;
  }
  bool may_blame_caller() const { return caller_ != nullptr; }
  std::span<const emu::Call> calls() const { return stack_.calls(); }

 private:
  emu::CallStack stack_;
  /// The innermost call that has a source line.
  const SiteFacts* caller_ = nullptr;
};

}  // namespace gcn::check
