#pragma once

#include <vector>

#include "emu/check/site_facts.hpp"

namespace gcn::check {

/// The calls that a wave is in, outermost first.
class CallStack {
 public:
  void reset() {
    calls_.clear();
    located_ = nullptr;
  }
  /// Before a call or an s_setpc_b64.
  void follow(const SiteFacts& facts, const emu::Wave& wave);

  /// See Moment::blamed.
  const SiteFacts& blame(const SiteFacts& facts) const {
    return located_ == nullptr || facts.line != nullptr ? facts : *located_;
  }
  bool may_blame_others() const { return located_ != nullptr; }
  bool operator==(const CallStack&) const = default;

 private:
  std::vector<const SiteFacts*> calls_;
  /// The innermost call that has a source line.
  const SiteFacts* located_ = nullptr;
};

}  // namespace gcn::check
