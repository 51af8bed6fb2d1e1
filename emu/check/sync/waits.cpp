#include "emu/check/sync/waits.hpp"

#include <algorithm>
#include <utility>

#include "emu/check/state.hpp"
#include "emu/exec/item_lanes.hpp"

namespace gcn::check {

namespace {

/// False if the accesses in flight would then differ in their lanes.
bool take(const WaitBlock::Passage& passage, WaveWaits& waits, emu::LaneMask exec) {
  if (passage.has_new_lanes) {
    if (passage.has_old_lanes && waits.lanes != exec) return false;
    waits.lanes = exec;
  }
  waits.summary = passage.to;
  return true;
}

}  // namespace

void Scoreboard::reset() {
  in_flight_.clear();
  busy_ = {};
  flat_lds_lanes_ = 0;
}

void Scoreboard::restore(std::span<const PendingAccess> accesses, emu::LaneMask lanes) {
  reset();
  for (const PendingAccess& access : accesses) {
    in_flight_.push_back({access.plan, access.plan->is_vector ? lanes : emu::kAllLanes, access.queue,
                          access.holds_data, issued_[static_cast<size_t>(access.queue)] - access.issued_after,
                          exports_ - access.exports_after, true});
  }
  update_busy();
}

Scoreboard::Summary Scoreboard::summarise() const {
  // No counter tells larger numbers apart, and a loop then comes back to the same summary.
  constexpr uint32_t kLargestCount = 64;
  Summary summary;
  for (const InFlight& access : in_flight_) {
    PendingAccess& progress = summary.accesses.emplace_back(progress_of(access));
    progress.issued_after = std::min(progress.issued_after, kLargestCount);
    progress.exports_after = std::min(progress.exports_after, PendingAccess::kMostHoldingData);
    if (access.plan->is_vector) (access.is_restored ? summary.has_old_lanes : summary.has_new_lanes) = true;
  }
  return summary;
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
    // A scalar instruction runs for the whole wave, and may stand in a block after a change of EXEC.
    const emu::LaneMask lanes =
        shared_lanes &
        (plan.is_vector ? point.wave().exec() : emu::item_lanes(reporter.launch().dispatch(), point.wave()));
    reporter.report({emu::FindingKind::missing_waitcnt, point.place(lanes),
                     point.place_of(access.plan->facts, lanes), kRoleOfPendingAccess},
                    [&] { return progress.describe(conflict, plan, reporter.launch().dispatch().target); });
    return true;
  };
  if (std::erase_if(in_flight_, conflicts) != 0) update_busy();
}

Scoreboard& WaitCheck::scoreboard_of(WaveState& wave) const {
  WaveWaits& waits = wave.waits;
  if (waits.summary != kNoSummary)
    waits.scoreboard.restore(*summaries_[std::exchange(waits.summary, kNoSummary)], waits.lanes);
  return waits.scoreboard;
}

void WaitCheck::before(const Context& at) {
  if (is_needless_) return;
  Scoreboard& scoreboard = scoreboard_of(at.state);
  scoreboard.check_registers(at, at.plan.waits, reporter_);
  if (at.plan.waits.waits) scoreboard.wait(at.plan.waits.counts);
}

void WaitCheck::on_request(const Context& at, AccessEvent& event) const {
  if (is_flat_access_to_lds(at.facts, event.access.space))
    scoreboard_of(at.state).note_flat_lds_lanes(event.access.lanes);
}

void WaitCheck::after(const Context& at) const {
  if (is_needless_) return;
  if (at.plan.waits.queue != Queue::none) scoreboard_of(at.state).issue(at.plan.waits, at.wave().exec());
}

// s_endpgm waits for all that is in flight.
void WaitCheck::wave_ends(const emu::Running& now, GroupState& state) {
  state.waves[now.wave.index].waits.summary = kNothingInFlight;
}

void WaitCheck::plan_block(BlockPlan& block) const {
  if (is_needless_) return;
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

bool WaitCheck::vouches_for_loop(const LoopEntry& entry) const {
  if (is_needless_) return true;
  if (entry.loop.raises_counters) return false;
  if (entry.state.waits.summary == kNothingInFlight) return true;
  const Scoreboard& scoreboard = scoreboard_of(entry.state);
  return scoreboard.is_empty() || (!entry.loop.waits && !scoreboard.may_concern(entry.loop.touches));
}

void WaitCheck::pass_block(const BlockEntry& entry) {
  if (is_needless_) return;
  WaveWaits& waits = entry.state.waits;
  if (waits.summary == kNoSummary && waits.scoreboard.is_empty()) waits.summary = kNothingInFlight;
  for (const WaitBlock::Passage& passage : entry.block.waits.passages) {
    if (passage.from != waits.summary) continue;
    if (!take(passage, waits, entry.now.wave.exec())) pass_segments(entry);
    return;
  }
  find_passage(entry);
}

[[gnu::noinline]] void WaitCheck::find_passage(const BlockEntry& entry) {
  WaveWaits& waits = entry.state.waits;
  WaitBlock& block = entry.block.waits;
  const SummaryId from = waits.summary;
  if (pass_segments(entry) || from == kNoSummary || block.passage_count == block.passages.size()) return;
  Scoreboard::Summary after = waits.scoreboard.summarise();
  const auto [known, is_new] =
      summary_ids_.try_emplace(std::move(after.accesses), static_cast<SummaryId>(summaries_.size()));
  if (is_new) summaries_.push_back(&known->first);
  WaitBlock::Passage& passage = block.passages[block.passage_count++];
  passage = {from, known->second, after.has_old_lanes, after.has_new_lanes};
  take(passage, waits, entry.now.wave.exec());
}

[[gnu::noinline]] bool WaitCheck::pass_segments(const BlockEntry& entry) {
  Scoreboard& scoreboard = scoreboard_of(entry.state);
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
