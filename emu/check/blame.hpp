#pragma once

#include <span>

#include "emu/analysis/call_stack.hpp"
#include "emu/check/site_facts.hpp"

namespace gcn::check {

/// Decides which instruction a wave's findings name. Within library code, which has no source lines or only
/// those of a header, they name the call that led there.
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
    for (size_t depth = calls().size(); depth-- > 0;) {
      const SiteFacts& call = facts_at(calls()[depth].pc);
      if (call.authorship < (caller_ != nullptr ? caller_->authorship : isa::Authorship::unknown))
        caller_ = &call;
    }
  }

  const SiteFacts& blame(const SiteFacts& facts) const {
    return caller_ == nullptr || facts.authorship <= caller_->authorship ? facts : *caller_;
  }
  bool may_blame_caller() const { return caller_ != nullptr; }
  std::span<const emu::Call> calls() const { return stack_.calls(); }

 private:
  emu::CallStack stack_;
  /// The innermost of the calls whose lines are nearest to the user's.
  const SiteFacts* caller_ = nullptr;
};

}  // namespace gcn::check
