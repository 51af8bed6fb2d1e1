// Missing s_waitcnt. The emulator completes every access at once, so this keeps what a card would still
// have in flight.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "emu/check/check.hpp"
#include "emu/check/sync/wait_rules.hpp"

namespace gcn::check {

/// The accesses of one wave that fill or hold registers, and that no s_waitcnt has covered yet.
class Scoreboard {
 public:
  /// What is in flight, without its lanes.
  struct Summary {
    std::vector<PendingAccess> accesses;
    /// Whether it has vector accesses from before `restore`, and later ones.
    bool has_old_lanes = false;
    bool has_new_lanes = false;
  };

  void reset();
  /// All vector accesses get `lanes`.
  void restore(std::span<const PendingAccess> accesses, emu::LaneMask lanes);
  Summary summarise() const;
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
    bool is_restored = false;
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

/// Stands for a Scoreboard::Summary. Blocks mostly lead from one to the same next one.
using SummaryId = uint32_t;
inline constexpr SummaryId kNothingInFlight = 0;
inline constexpr SummaryId kNoSummary = UINT32_MAX;

/// What one wave has in flight: a summary with the lanes of all its vector accesses, or else a scoreboard.
struct WaveWaits {
  SummaryId summary = kNothingInFlight;
  emu::LaneMask lanes = 0;
  Scoreboard scoreboard;
};

struct WaitBlock {
  /// A way through the block on which no instruction touches a register in flight.
  struct Passage {
    SummaryId from = kNoSummary - 1;
    SummaryId to = kNoSummary;
    bool has_old_lanes = false;
    bool has_new_lanes = false;
  };
  /// A run of the block's sites, of which only the last changes what is in flight.
  struct Segment {
    RegisterSet touched;
    const WaitPlan* change = nullptr;
    /// A copy of those of `change`, if it is a wait, which saves a cache miss.
    std::optional<isa::WaitCounts> counts;
    uint32_t begin = 0;
    uint32_t end = 0;
  };

  std::array<Passage, 4> passages;
  uint32_t passage_count = 0;
  std::vector<Segment> segments;
};

/// It needs no values, so it can report from the start of a block too.
class WaitCheck : public CheckOfInstructions {
 public:
  explicit WaitCheck(Common& common)
      : reporter_(common.reporter), is_needless_(common.facts.foresight.is_free_of_missing_waits) {}

  void before(const Context& at);
  void on_request(const Context& at, AccessEvent& event) const;
  void after(const Context& at) const;
  static void wave_ends(const emu::Running& now, GroupState& state);

  static bool vouches_for_site(const SitePlan& /*plan*/) { return true; }
  static bool vouches_for_block(const BlockEntry& /*entry*/) { return true; }
  bool is_at_rest(WaveState& /*state*/) const { return is_needless_; }
  bool vouches_for_loop(const LoopEntry& entry) const;
  void plan_block(BlockPlan& block) const;
  void pass_block(const BlockEntry& entry);

 private:
  Scoreboard& scoreboard_of(WaveState& wave) const;
  void find_passage(const BlockEntry& entry);
  /// Gives whether any instruction touched a register in flight.
  bool pass_segments(const BlockEntry& entry);

  Reporter& reporter_;
  bool is_needless_;
  std::map<std::vector<PendingAccess>, SummaryId> summary_ids_{{{}, kNothingInFlight}};
  std::vector<const std::vector<PendingAccess>*> summaries_{&summary_ids_.begin()->first};
};

}  // namespace gcn::check
