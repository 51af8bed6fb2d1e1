// Missing s_waitcnt. The emulator completes every access at once, so this keeps what a card would still
// have in flight.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "emu/check/check.hpp"
#include "emu/check/sync/wait_rules.hpp"

namespace gcn::check {

/// The accesses of one wave that fill or hold registers, and that no s_waitcnt has covered yet.
class Scoreboard {
 public:
  void reset();
  bool is_empty() const { return in_flight_.empty(); }

  /// Before any instruction.
  void check_registers(const ProgramPoint& point, const WaitPlan& plan, Reporter& reporter) {
    if (may_concern(plan.facts.touches)) report_conflicts(point, plan, reporter);
  }
  bool may_concern(const RegisterSet& registers) const {
    return !in_flight_.empty() && busy_.intersects(registers);
  }
  void wait(const isa::WaitCounts& counts) {
    if (!in_flight_.empty()) retire(counts);
  }

  /// For the lanes of a flat instruction that go to LDS, before it is issued.
  void note_flat_lds_lanes(emu::LaneMask lanes) { flat_lds_lanes_ |= lanes; }
  void issue(const WaitPlan& plan, emu::LaneMask exec);

 private:
  struct InFlight {
    const WaitPlan* plan;
    emu::LaneMask lanes;
    Queue queue;
    bool holds_data;
    /// Its number in its queue, and among the operations that hold data.
    uint32_t number;
    uint32_t export_number;
  };

  PendingAccess progress_of(const InFlight& access) const {
    return {access.plan, access.queue, issued_[static_cast<size_t>(access.queue)] - access.number,
            exports_ - access.export_number, access.holds_data};
  }
  void add(const WaitPlan& plan, Queue queue, emu::LaneMask lanes);
  void report_conflicts(const ProgramPoint& point, const WaitPlan& plan, Reporter& reporter);
  void retire(const isa::WaitCounts& counts);
  void update_busy();

  std::vector<InFlight> in_flight_;
  RegisterSet busy_;
  std::array<uint32_t, static_cast<size_t>(Queue::none)> issued_{};
  uint32_t exports_ = 0;
  emu::LaneMask flat_lds_lanes_ = 0;
};

struct WaitBlock {
  /// A run of the block's sites, of which only the last changes what is in flight.
  struct Segment {
    RegisterSet touched;
    const WaitPlan* change = nullptr;
    /// A copy of those of `change`, if it is a wait, which saves a cache miss.
    std::optional<isa::WaitCounts> counts;
    uint32_t begin = 0;
    uint32_t end = 0;
  };

  std::vector<Segment> segments;
  /// It has been seen to wait, in time, for all that it issues.
  bool is_self_contained = false;
};

/// It needs no values, so it can report from the start of a block too.
class WaitCheck : public CheckOfInstructions {
 public:
  explicit WaitCheck(Common& common) : reporter_(common.reporter) {}

  void before(const Context& at);
  static void on_request(const Context& at, AccessEvent& event);
  static void after(const Context& at);
  static void wave_ends(const emu::Running& now, GroupState& state);

  static bool vouches_for_site(const SitePlan& /*plan*/) { return true; }
  static bool vouches_for_block(const BlockEntry& /*entry*/) { return true; }
  static void plan_block(BlockPlan& block);
  void pass_block(const BlockEntry& entry);

 private:
  /// Gives whether any instruction touched a register in flight.
  bool pass_segments(const BlockEntry& entry);

  Reporter& reporter_;
};

}  // namespace gcn::check
