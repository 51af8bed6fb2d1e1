#include "emu/check/sync/pending_stores.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "emu/check/fast/load_batch.hpp"
#include "emu/check/fast/planned_access.hpp"
#include "emu/check/names.hpp"
#include "emu/check/state.hpp"

namespace gcn::check {
namespace {

/// Only such stores are followed, which keeps compiled code on the fast path.
bool may_stay_pending(const SitePlan& plan) {
  return plan.facts.instruction.lds || (plan.paths != nullptr && plan.paths->may_cross_barrier);
}

[[gnu::noinline]] void follow_counters(std::vector<PendingStore>& stores, const WaitPlan& later) {
  if (!later.changes_counters()) return;
  for (auto store = stores.begin(); store != stores.end();) {
    const bool stays = std::exchange(store->is_being_issued, false) || store->progress.outlasts(later);
    store = stays ? store + 1 : stores.erase(store);
  }
}

[[gnu::noinline]] void append(std::vector<PendingStore>& stores, const std::vector<PendingStore>& more) {
  stores.insert(stores.end(), more.begin(), more.end());
}

/// Calls visit(store) for those that an access of `wave` to [begin, end) may depend on.
template <class Visit>
void for_each_pending(const GroupState& group, uint32_t wave, emu::Space space, uint64_t begin, uint64_t end,
                      Visit visit) {
  const auto is_near = [&](const PendingStore& store) {
    return store.space == space && begin < store.end && store.begin < end;
  };
  // A wave's own stores and loads stay in order.
  for (const PendingStore& store : group.waves[wave].pending_stores) {
    if (store.is_load_into_lds() && is_near(store)) visit(store);
  }
  for (const PendingStore& store : group.unsettled_stores) {
    if (store.place.wave != wave && is_near(store)) visit(store);
  }
}

[[gnu::noinline]] bool has_pending_in(const BlockEntry& entry, emu::Space space, uint64_t begin,
                                      uint64_t end) {
  bool found = false;
  for_each_pending(entry.group, entry.now.wave.index, space, begin, end,
                   [&found](const PendingStore& /*store*/) { found = true; });
  return found;
}

bool is_near_pending(const BlockEntry& entry, emu::Space space, uint64_t begin, uint64_t end) {
  return (!entry.state.pending_stores.empty() || !entry.group.unsettled_stores.empty()) &&
         has_pending_in(entry, space, begin, end);
}

/// Whether a flag or an atomic after the barrier has ordered another wave's store before what this one does
/// now.
bool was_handed_over(const Ordering& ordering, const Context& at, const PendingStore& store) {
  const auto is_same = [&](const PendingStore& other) {
    return other.place.pc == store.place.pc && other.begin == store.begin;
  };
  // A wave's LDS accesses stay in order, so such a flag needs no wait.
  const bool may_lag = store.progress.queue != Queue::lds &&
                       std::ranges::any_of(at.group.waves[store.place.wave].pending_stores, is_same);
  const GroupClock& clock = at.group.races.clock;
  const WaveClock& writer = clock.waves[store.place.wave];
  const Event after_barrier{writer.id, writer.epochs[store.space].since_barrier, store.space, false};
  return !may_lag && ordering.precedes(after_barrier, clock, clock.waves[at.wave().index]);
}

}  // namespace

void PendingStoreCheck::group_begins(const emu::Workgroup& /*group*/, GroupState& state) {
  state.unsettled_stores.clear();
}

// A later wait by the storing wave is no help to the others, until there is another barrier, or a flag.
void PendingStoreCheck::barrier_releases(const emu::Workgroup& /*group*/, GroupState& state) {
  state.unsettled_stores.clear();
  for (const WaveState& wave : state.waves) {
    if (!wave.pending_stores.empty()) append(state.unsettled_stores, wave.pending_stores);
  }
}

void PendingStoreCheck::wave_ends(const emu::Running& now, GroupState& state) {
  state.waves[now.wave.index].pending_stores.clear();
}

void PendingStoreCheck::before(const Context& at) {
  if (at.plan.waits.waits) follow_counters(at.state.pending_stores, at.plan.waits);
}

void PendingStoreCheck::after(const Context& at) { follow_counters(at.state.pending_stores, at.plan.waits); }

void PendingStoreCheck::on_access(const Context& at, const AccessEvent& event) {
  const emu::Access& access = event.access;
  std::vector<PendingStore>& own = at.state.pending_stores;
  const bool is_followed =
      access.writes() && access.space != emu::Space::scratch && may_stay_pending(at.plan);
  if (!is_followed && own.empty() && at.group.unsettled_stores.empty()) return;

  const Footprint& footprint = *event.footprint;
  const uint64_t begin = footprint.begin();
  for_each_pending(at.group, at.wave().index, access.space, begin, footprint.end,
                   [&](const PendingStore& store) { check_against(at, access, store); });
  const bool stays_in_order =
      access.space == emu::Space::global && !compilers_wait_before_barrier(common_.settings.target);
  if (!is_followed || stays_in_order) return;
  if (own.size() == kMostInFlight) own.erase(own.begin());
  const Queue queue = is_flat_access_to_lds(at.facts, access.space) ? Queue::unordered : at.plan.waits.queue;
  own.push_back({PendingAccess::just_issued(at.plan.waits, queue),
                 true,
                 at.place(access.performed()),
                 access.space,
                 access.kind,
                 begin,
                 footprint.end,
                 {footprint.pieces.begin(), footprint.pieces.end()}});
}

void PendingStoreCheck::check_against(const Context& at, const emu::Access& access,
                                      const PendingStore& store) {
  const bool is_own = store.place.wave == at.wave().index;
  if (is_own && at.facts.instruction.lds && access.writes()) return;
  if (access.kind == emu::AccessKind::atomic && store.kind == emu::AccessKind::atomic) return;
  emu::LaneMask lanes = 0;
  for (const Piece& piece : store.pieces) lanes |= lanes_touching(access, piece);
  if (lanes == 0 || (!is_own && was_handed_over(common_.ordering, at, store))) return;
  common_.reporter.report(
      {emu::FindingKind::missing_waitcnt, at.place(lanes), store.place, kRoleOfPendingAccess}, [&] {
        const isa::Target& target = common_.settings.target;
        return fmt::format("{} at {}, which {}{} may not have {} yet; put `{}` before {}", describe(access),
                           describe_address(common_.launch, access.space, access.address[first_lane(lanes)]),
                           store.progress.plan->facts.operation.form(target).mnemonic,
                           is_own ? "" : fmt::format(" of wave {}", store.place.wave),
                           store.is_load_into_lds() ? "filled" : "written",
                           store.progress.sufficient_wait(target),
                           is_own ? "this instruction" : "the barrier");
      });
}

bool PendingStoreCheck::vouches_for_site(const SitePlan& plan) { return !may_stay_pending(plan); }

bool PendingStoreCheck::is_at_rest(WaveState& state) { return state.pending_stores.empty(); }

bool PendingStoreCheck::vouches_for_loop(const LoopEntry& entry) {
  return entry.state.pending_stores.empty() || (!entry.loop.waits && !entry.loop.raises_counters);
}

bool PendingStoreCheck::vouches_for_access(const PlannedAccess& access) {
  return !is_near_pending(access.entry, access.space, access.located.begin, access.located.end);
}

bool PendingStoreCheck::vouches_for_batch(const BlockEntry& entry, const LoadBatch& batch) {
  return std::ranges::none_of(batch.bases(), [&](const LoadBatch::Base& base) {
    return is_near_pending(entry, emu::Space::lds, base.begin(), base.end());
  });
}

void PendingStoreCheck::pass_block(const BlockEntry& entry) {
  if (entry.state.pending_stores.empty()) return;
  for (const SitePlan* site : entry.block.sites) follow_counters(entry.state.pending_stores, site->waits);
}

}  // namespace gcn::check
