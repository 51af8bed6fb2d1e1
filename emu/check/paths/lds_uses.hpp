// Between two barriers, most kernels either fill LDS or read it. While they only read it, nothing can race.
#pragma once

#include <cstdint>

#include "emu/analysis/flow_graph.hpp"
#include "emu/compile/facts.hpp"
#include "emu/semantics/memory/access.hpp"

namespace gcn::check {

/// A set of AccessKinds.
class LdsUses {
 public:
  LdsUses() = default;
  explicit LdsUses(emu::AccessKind kind) : kinds_(1U << static_cast<unsigned>(kind)) {}
  /// As good as all.
  static LdsUses unknown() { return LdsUses(emu::AccessKind::store); }

  void add(LdsUses other) { kinds_ |= other.kinds_; }
  bool empty() const { return kinds_ == 0; }
  /// Loads alone cannot, and neither can atomics alone.
  bool may_race() const { return (kinds_ & (kinds_ - 1)) != 0 || kinds_ == unknown().kinds_; }

 private:
  uint8_t kinds_ = 0;
};

/// What a wave may do in LDS from `barrier` on, until it ends or comes to a barrier that orders LDS. Unknown
/// if it may first come to one that does not.
LdsUses lds_uses_behind(const emu::FlowNode& barrier, const emu::ProgramFacts& facts);

}  // namespace gcn::check
