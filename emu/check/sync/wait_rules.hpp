// When a memory access is complete, and what may not be done before then. The checker applies these rules to
// what runs, and lint to every path.
#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "emu/check/site_facts.hpp"
#include "emu/semantics/memory/access.hpp"
#include "isa/codec/immediates.hpp"

namespace gcn::check {

/// Operations of one queue complete in order, but for `unordered`: scalar memory, and flat accesses to LDS.
enum class Queue : uint8_t { vector_memory, lds, gds, unordered, exports, none };

struct WaitPlan {
  WaitPlan(const SiteFacts& site, const isa::Target& target);

  bool changes_counters() const { return waits || queue != Queue::none; }

  Queue queue = Queue::none;
  /// For s_waitcnt. A counter that it leaves alone has UINT32_MAX.
  bool waits = false;
  isa::WaitCounts counts{};
  /// Whether it sends VGPRs that must stay as they are until expcnt says that they were read.
  bool holds_data = false;
  bool is_vector;
  bool fills_registers;
  /// The registers that it fills, or whose data it holds.
  RegisterSet busy;
  const SiteFacts& facts;
  RegisterSet data;
};

/// A flat access to LDS is in the queue `unordered`, and not in that of its instruction.
inline bool is_flat_access_to_lds(const SiteFacts& facts, emu::Space space) {
  return space == emu::Space::lds && facts.operation.unit == isa::Unit::vector_memory &&
         !facts.instruction.lds;
}

/// For the other chips, they rely on the vector memory accesses of a compute unit staying in order.
inline bool compilers_wait_before_barrier(const isa::Target& target) {
  return target.agprs != isa::AgprFile::unified;
}

/// More than the counters can hold together. A wave stalls at full counters, so the oldest is then complete.
inline constexpr size_t kMostInFlight = 96;

inline constexpr std::string_view kRoleOfPendingAccess = "the pending instruction";

/// An access that a card may still have in flight.
struct PendingAccess {
  enum class Conflict : uint8_t { none, reads_result, overwrites_result, overwrites_data };

  /// expcnt counts to 7, and a wave stalls rather than pass that.
  static constexpr uint32_t kMostHoldingData = 7;

  const WaitPlan* plan;
  Queue queue;
  /// The later operations of its queue, and the later ones that hold data.
  uint32_t issued_after = 0;
  uint32_t exports_after = 0;
  bool holds_data = false;

  auto operator<=>(const PendingAccess&) const = default;

  static PendingAccess just_issued(const WaitPlan& issuer, Queue in_queue) {
    return {&issuer, in_queue, 0, 0, issuer.holds_data};
  }

  /// An access is complete once its counter is down to the number of those that cannot overtake it.
  /// Gives whether it is still in flight.
  bool outlasts(const isa::WaitCounts& counts) {
    if (counts.exp <= exports_after) holds_data = false;
    if (queue == Queue::exports) return holds_data;
    return (queue == Queue::vector_memory ? counts.vm : counts.lgkm) > successors_in_order();
  }
  /// The same over any later instruction, which may add to the counts.
  bool outlasts(const WaitPlan& later) {
    if (later.waits) return outlasts(later.counts);
    issued_after += later.queue == queue ? 1 : 0;
    exports_after += later.holds_data ? 1 : 0;
    return true;
  }

  /// Whether it is further from its end than `other`, the same access on another path, in any respect.
  bool is_behind(const PendingAccess& other) const {
    return successors_in_order() < other.successors_in_order() ||
           (holds_data && (!other.holds_data || exports_after < other.exports_after));
  }

  Conflict conflict_with(const WaitPlan& later) const;
  std::string describe(Conflict conflict, const WaitPlan& later, const isa::Target& target) const;
  /// The wait with the largest count that completes it, such as "s_waitcnt vmcnt(2)".
  std::string sufficient_wait(const isa::Target& target) const;

 private:
  uint32_t successors_in_order() const { return queue == Queue::unordered ? 0 : issued_after; }
};

}  // namespace gcn::check
