// Missing s_waitcnt. The emulator completes every access at once, so this keeps what a card would still
// have in flight.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "emu/check/reporter.hpp"
#include "emu/check/site_facts.hpp"
#include "emu/semantics/memory/access.hpp"
#include "isa/codec/immediates.hpp"

namespace gcn::check {

/// Operations of one queue complete in order, but for `unordered`: scalar memory, and flat accesses to LDS.
enum class Queue : uint8_t { vector_memory, lds, gds, unordered, exports, none };

struct WaitPlan {
  WaitPlan(const SiteFacts& site, const isa::Target& target);

  bool changes_scoreboard() const { return waits || queue != Queue::none; }

  Queue queue = Queue::none;
  /// For s_waitcnt. A counter that it leaves alone has UINT32_MAX.
  bool waits = false;
  isa::WaitCounts counts;
  /// Whether it sends VGPRs that must stay as they are until expcnt says that they were read.
  bool holds_data = false;
  bool is_vector;
  bool fills_registers;
  /// Those that it fills or holds.
  RegisterSet busy;
  const SiteFacts& facts;
  RegisterSet data;
};

/// The operations of one wave that no s_waitcnt has covered yet.
class Scoreboard {
 public:
  void reset();
  bool is_empty() const { return in_flight_.empty(); }

  /// Before any instruction.
  void check_registers(const Moment& moment, const WaitPlan& plan, Reporter& reporter) {
    if (may_concern(plan.facts.touches)) examine(moment, plan, reporter);
  }
  bool may_concern(const RegisterSet& registers) const {
    return !in_flight_.empty() && busy_.intersects(registers);
  }
  void wait(const isa::WaitCounts& counts) {
    if (!in_flight_.empty()) retire(counts);
  }

  /// For each LDS access of a vector memory instruction, and then once when any instruction of a queue is
  /// done.
  void note_lds_access(const SiteFacts& facts, const emu::Access& access);
  void issue(const WaitPlan& plan, emu::LaneMask exec);

  /// Checks an LDS access by any wave of the workgroup against the loads into LDS of this one, `owner`.
  void check_lds(const Moment& moment, const emu::Access& access, const emu::Wave& owner,
                 Reporter& reporter) const;

 private:
  struct LdsRange {
    uint32_t begin = UINT32_MAX;
    uint32_t end = 0;
  };
  struct InFlight {
    const WaitPlan* plan;
    emu::LaneMask lanes;
    Queue queue;
    /// Its place in its queue, and among the operations that hold data.
    uint32_t number;
    uint32_t export_number;
    bool holds_data;
    LdsRange fills;
  };

  void add(const WaitPlan& plan, Queue queue, emu::LaneMask lanes);
  uint32_t issued_after(const InFlight& operation) const;
  uint32_t exports_after(const InFlight& operation) const { return exports_ - operation.export_number; }
  std::string wait_for(const InFlight& operation, const isa::Target& target) const;
  void examine(const Moment& moment, const WaitPlan& plan, Reporter& reporter);
  bool report_conflict(const Moment& moment, const WaitPlan& plan, const InFlight& operation,
                       Reporter& reporter) const;
  void retire(const isa::WaitCounts& counts);
  void update_busy();

  std::vector<InFlight> in_flight_;
  RegisterSet busy_;
  std::array<uint32_t, static_cast<size_t>(Queue::none)> issued_{};
  uint32_t exports_ = 0;
  /// Of the instruction that is running.
  emu::LaneMask flat_lds_lanes_ = 0;
  LdsRange filling_;
};

}  // namespace gcn::check
