#include "emu/check/races/races.hpp"

#include <utility>

#include "emu/check/races/current_access.hpp"
#include "emu/check/state.hpp"

namespace gcn::check {

using emu::AccessKind;
using emu::Space;

RaceCheck::RaceCheck(Common& common)
    : common_(common),
      memory_(common.memory),
      is_on_(common.is_member || common.options.is_on(emu::FindingKind::lds_race) ||
             common.options.is_on(emu::FindingKind::global_race) ||
             // PendingStoreCheck needs the order, where the code may have left out a wait on purpose.
             (!common.facts.is_compiled && common.options.is_on(emu::FindingKind::missing_waitcnt))),
      ordering_(common.ordering) {}

void RaceCheck::group_begins(const emu::Workgroup& group, GroupState& state) {
  GroupRaces& races = state.races;
  races.lds_lines.resize((group.residency.lds.size + kLineBytes - 1) / kLineBytes);
  forget_lds(races);
  races.next_barrier.reset();
  races.unfenced = {};
  races.coming_lds_uses = {};
  races.lds_is_safe = false;
  ordering_.begin(races.clock, group);
}

void RaceCheck::reaches_barrier(const Context& at) {
  at.group.races.coming_lds_uses.add(at.plan.lds_uses_behind);
}

void RaceCheck::barrier_releases(const emu::Workgroup& /*group*/, GroupState& state) {
  const Fences fences = std::exchange(state.races.next_barrier, std::nullopt).value_or(kAllFences);
  if (fences.lds) forget_lds(state.races);
  state.races.lds_is_safe = !std::exchange(state.races.coming_lds_uses, {}).may_race() && fences.lds;
  state.races.unfenced = {!fences.lds, !fences.global};
  ordering_.pass_barrier(state.races.clock, fences);
}

void RaceCheck::group_ends(GroupState& state) { ordering_.end(state.races.clock); }

void RaceCheck::before(const Context& at) {
  if (!at.state.held_loads.empty()) follow_held_loads(at);
  if (at.facts.operation.traits.gds_only) synchronise_device(at);
  if (at.plan.fence) pass_fence(at);
}

void RaceCheck::pass_fence(const Context& at) {
  const SourceFence& fence = *at.plan.fence;
  GroupRaces& races = at.group.races;
  const Fences spaces{fence.local, fence.global};
  const bool is_barrier = fence.kind == SourceFence::Kind::barrier;
  if (is_barrier) races.next_barrier = spaces;
  // A workgroup of one wave may have no s_barrier, which would do the rest.
  if (common_.paths.may_acquire() && (!is_barrier || races.clock.waves.size() == 1))
    ordering_.pass_fence(races.clock.waves[at.wave().index], spaces);
}

void RaceCheck::after(const Context& at) {
  if (at.facts.operation.traits.gds_only) synchronise_device(at);
}

// The global wave sync unit counts as one more line of GDS.
void RaceCheck::synchronise_device(const Context& at) {
  static constexpr std::array<Piece, 1> kWaveSync{{{emu::kGdsBytes / kLineBytes, 1, 0, kWholeDword}}};
  GroupClock& group = at.group.races.clock;
  WaveClock& wave = group.waves[at.wave().index];
  ordering_.acquire(group, wave, Space::gds, kWaveSync);
  ordering_.release(group, wave, Space::gds, kWaveSync, false);
}

void RaceCheck::note_store(BufferHistory& buffer) const {
  if (buffer.is_only_read && common_.is_member) throw emu::Team::GivesUp();
  buffer.has_stores = true;
}

// Holding back is slow, and of no use for a buffer that the first workgroup has shown to be an input.
[[gnu::noinline]] bool RaceCheck::holds_back(const Context& at, const emu::Region* region) {
  if (!at.plan.may_be_discarded || at.marks().is_atomic) return false;
  if (region == nullptr) return true;
  const BufferHistory& buffer = history_of(*region);
  return !buffer.is_only_read && (at.now.group.residency.number == 0 || buffer.has_stores);
}

void RaceCheck::on_access(const Context& at, const AccessEvent& event) {
  const emu::Access& access = event.access;
  if (!is_on_ || access.space == Space::scratch) return;
  const emu::Region* region = access.space == Space::global
                                  ? memory_.region_at(access.address[first_lane(access.performed())])
                                  : nullptr;
  // Arguments and constants, which take no part in synchronising either.
  if (access.scalar && region != nullptr && region->writable_begin >= region->size) return;
  if (region != nullptr && access.writes()) note_store(history_of(*region));
  if (holds_back(at, region)) {
    const bool is_second = at.facts.operation.memory.two_address && access.destination.offset != 0;
    if (const std::optional<std::vector<Select>>& selects = at.plan.paths->only_selects[is_second ? 1 : 0]) {
      if (!selects->empty()) at.state.held_loads.push_back({access, &at.plan, *selects});
      return;
    }
  }
  check(at, access, *event.footprint);
}

void RaceCheck::follow_held_loads(const Context& at) {
  for (HeldLoad& load : at.state.held_loads) {
    if (at.facts.site.pc != load.plan->facts.site.pc + load.selects.front().distance) continue;
    const isa::Operand& selector = at.facts.instruction.src[2];
    const emu::LaneMask mask = selector.is_scalar() ? at.wave().sgpr_pair(selector.index) : 0;
    load.users |= !selector.is_scalar() ? emu::kAllLanes : load.selects.front().where_set ? mask : ~mask;
    load.selects = load.selects.subspan(1);
    if (!load.selects.empty()) continue;
    load.access.lanes &= load.users;
    if (load.access.performed() == 0) continue;
    check(context_of(at.now, *load.plan, at.state, at.group), load.access,
          common_.footprints.of(load.access, load.plan->patterns));
  }
  std::erase_if(at.state.held_loads, [](const HeldLoad& load) { return load.selects.empty(); });
}

void RaceCheck::check(const Context& at, const emu::Access& access, const Footprint& footprint) {
  // The atomics of a printf order the waves that call it, which must not hide the race that it is to show.
  if (access.space == Space::global &&
      common_.launch.is_in_hostcall_buffer(access.address[first_lane(access.performed())]))
    return;
  GroupRaces& races = at.group.races;
  const bool is_load = access.kind == AccessKind::load;
  const bool is_atomic = access.kind == AccessKind::atomic || at.marks().is_atomic;
  const bool reads_flag = access.reads() && at.plan.paths != nullptr && at.plan.paths->reads_flag;
  const bool is_atomic_load = is_load && (is_atomic || access.coherent || reads_flag);

  const bool may_set_flag = !is_load && !is_atomic && common_.paths.reads_flags_in(access.space);
  const bool acquires = is_atomic_load || (is_atomic && at.facts.instruction.dst);
  // What it acquires depends on the order of the turns.
  if (acquires && common_.is_member && access.space != Space::lds) throw emu::Team::GivesUp();
  WaveClock& wave = races.clock.waves[at.wave().index];
  if (may_set_flag) ordering_.separate_store(races.clock, wave);

  CurrentAccess current(common_, at, access, ordering_, races.clock);
  current.introduce(is_atomic && !is_load ? AccessKind::atomic : access.kind, footprint);
  current.record.tolerant = is_atomic_load || access.compares_and_swaps();
  current.record.reads_flag = reads_flag;
  if (access.space == Space::global) {
    if (!is_load || !is_only_read(footprint)) visit_global(footprint, current);
  } else if (access.space == Space::gds) {
    for (const Piece& piece : footprint.pieces) device_history_.visit(gds_lines_[piece.line], piece, current);
  } else if (races.clock.waves.size() > 1) {
    if (races.lds_log.is_open()) close_lds_log(races);
    visit_lds(races, footprint, current);
  }
  races.clock.left_records |= current.left_record && access.space != Space::lds;
  current.report_races(races.unfenced[access.space]);

  // What it learns cannot order the access itself, which would be made whatever it found.
  if (!common_.paths.may_acquire()) return;
  for (const auto& [store, flag] : current.flags()) ordering_.acquire_from_store(wave, store, flag);
  if (acquires) ordering_.acquire(races.clock, wave, access.space, footprint.pieces);
  if (is_atomic && !is_load)
    ordering_.release(races.clock, wave, access.space, footprint.pieces, at.marks().is_relaxed);
  if (may_set_flag) ordering_.separate_store(races.clock, wave);
}

}  // namespace gcn::check
