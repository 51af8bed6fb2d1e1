#include "emu/check/sync/waits.hpp"

#include "emu/check/state.hpp"

namespace gcn::check {

void Scoreboard::reset() {
  in_flight_.clear();
  busy_ = {};
  flat_lds_lanes_ = 0;
}

void Scoreboard::issue(const WaitPlan& plan, emu::LaneMask exec) {
  if (plan.holds_data) ++exports_;
  const emu::LaneMask lanes = plan.is_vector ? exec : emu::kAllLanes;
  if (flat_lds_lanes_ != 0) add(plan, Queue::unordered, flat_lds_lanes_);
  if (flat_lds_lanes_ == 0 || flat_lds_lanes_ != lanes) add(plan, plan.queue, lanes & ~flat_lds_lanes_);
  flat_lds_lanes_ = 0;
}

inline void Scoreboard::add(const WaitPlan& plan, Queue queue, emu::LaneMask lanes) {
  const uint32_t number = ++issued_[static_cast<size_t>(queue)];
  if (!plan.fills_registers && !plan.holds_data) return;
  if (in_flight_.size() == kMostInFlight) in_flight_.erase(in_flight_.begin());
  in_flight_.push_back({&plan, lanes, queue, plan.holds_data, number, exports_});
  busy_ |= plan.busy;
}

void Scoreboard::retire(const isa::WaitCounts& counts) {
  auto kept = in_flight_.begin();
  for (InFlight& access : in_flight_) {
    PendingAccess progress = progress_of(access);
    if (!progress.outlasts(counts)) continue;
    access.holds_data = progress.holds_data;
    *kept++ = access;
  }
  in_flight_.erase(kept, in_flight_.end());
  update_busy();
}

void Scoreboard::update_busy() {
  RegisterSet busy;
  for (const InFlight& access : in_flight_) {
    const WaitPlan& plan = *access.plan;
    busy |= access.holds_data == plan.holds_data ? plan.busy : plan.facts.writes;
  }
  busy_ = busy;
}

// What was reported counts as complete, so that one missing wait is one finding.
void Scoreboard::report_conflicts(const ProgramPoint& point, const WaitPlan& plan, Reporter& reporter) {
  const auto conflicts = [&](const InFlight& access) {
    const PendingAccess progress = progress_of(access);
    const PendingAccess::Conflict conflict = progress.conflict_with(plan);
    const emu::LaneMask shared_lanes = plan.facts.lanes_used(point.wave()) & access.lanes;
    if (conflict == PendingAccess::Conflict::none || shared_lanes == 0) return false;
    const emu::LaneMask lanes = shared_lanes & point.wave().exec();
    reporter.report({emu::FindingKind::missing_waitcnt, point.place(lanes),
                     point.place_of(access.plan->facts, lanes), kRoleOfPendingAccess},
                    [&] { return progress.describe(conflict, plan, reporter.launch().dispatch().target); });
    return true;
  };
  if (std::erase_if(in_flight_, conflicts) != 0) update_busy();
}

void WaitCheck::before(const Context& at) {
  at.state.scoreboard.check_registers(at, at.plan.waits, reporter_);
  if (at.plan.waits.waits) at.state.scoreboard.wait(at.plan.waits.counts);
}

void WaitCheck::on_request(const Context& at, AccessEvent& event) {
  if (is_flat_access_to_lds(at.facts, event.access.space))
    at.state.scoreboard.note_flat_lds_lanes(event.access.lanes);
}

void WaitCheck::after(const Context& at) {
  if (at.plan.waits.queue != Queue::none) at.state.scoreboard.issue(at.plan.waits, at.wave().exec());
}

// s_endpgm waits for all that is in flight.
void WaitCheck::wave_ends(const emu::Running& now, GroupState& state) {
  state.waves[now.wave.index].scoreboard.reset();
}

void WaitCheck::plan_block(BlockPlan& block) {
  std::vector<WaitBlock::Segment>& segments = block.waits.segments;
  for (uint32_t index = 0; index < block.sites.size(); ++index) {
    const WaitPlan& waits = block.sites[index]->waits;
    if (segments.empty() || segments.back().change != nullptr) segments.push_back({.begin = index});
    WaitBlock::Segment& segment = segments.back();
    segment.touched |= waits.facts.touches;
    segment.end = index + 1;
    if (waits.changes_counters()) segment.change = &waits;
    if (waits.waits) segment.counts = waits.counts;
  }
}

void WaitCheck::pass_block(const BlockEntry& entry) {
  const Scoreboard& scoreboard = entry.state.scoreboard;
  if (!scoreboard.is_empty()) {
    pass_segments(entry);
  } else if (!entry.block.waits.is_self_contained) {
    entry.block.waits.is_self_contained = !pass_segments(entry) && scoreboard.is_empty();
  }
}

bool WaitCheck::pass_segments(const BlockEntry& entry) {
  Scoreboard& scoreboard = entry.state.scoreboard;
  bool is_concerned = false;
  for (const WaitBlock::Segment& segment : entry.block.waits.segments) {
    if (scoreboard.may_concern(segment.touched)) [[unlikely]] {
      is_concerned = true;
      for (uint32_t index = segment.begin; index < segment.end; ++index) {
        SitePlan& plan = *entry.block.sites[index];
        scoreboard.check_registers(context_of(entry.now, plan, entry.state, entry.group), plan.waits,
                                   reporter_);
      }
    }
    if (segment.change == nullptr) break;
    segment.counts ? scoreboard.wait(*segment.counts)
                   : scoreboard.issue(*segment.change, entry.now.wave.exec());
  }
  return is_concerned;
}

}  // namespace gcn::check
