// The race check's part in the fast path: accesses go to a log for as long as they cannot race.
#include <algorithm>

#include "emu/check/fast/load_batch.hpp"
#include "emu/check/fast/planned_access.hpp"
#include "emu/check/races/races.hpp"
#include "emu/check/state.hpp"

namespace gcn::check {
namespace {

using emu::AccessKind;
using emu::Space;

/// See LoggedAccess.
bool may_log(const WaveClock& wave, Space space) {
  return wave.knowledge.channels == 0 && wave.epochs[space].now == wave.epochs[space].since_barrier;
}

}  // namespace

bool RaceCheck::vouches_for_site(const SitePlan& plan) const {
  if (!is_on_ || !plan.plain) return true;
  const AccessKind kind = plan.plain->shape.kind;
  return !plan.paths->reads_flag && (!plan.facts.marks.is_atomic || kind == AccessKind::atomic) &&
         (kind != AccessKind::store || !common_.paths.reads_flags_in(plan.plain->space) ||
          plan.plain->space == Space::scratch);
}

bool RaceCheck::vouches_for_block(const BlockEntry& entry) { return entry.state.held_loads.empty(); }

bool RaceCheck::is_at_rest(WaveState& state) { return state.held_loads.empty(); }

bool RaceCheck::vouches_for_loop(const LoopEntry& entry) { return entry.state.held_loads.empty(); }

bool RaceCheck::vouches_for_access(const PlannedAccess& access) {
  if (!is_on_ || access.space == Space::scratch) return true;
  // Where the two halves of a write2 overlap, the second replaces a value that is not yet in memory.
  const uint16_t pattern = access.arrangement.pattern;
  if (access.part != 0 && access.kind == AccessKind::store &&
      (pattern == LaneMap::kIrregular || common_.footprints.lanes_meet(pattern, pattern, access.plain.step)))
    return false;
  return (!access.at.marks().is_atomic || access.kind == AccessKind::atomic) &&
         !holds_back(access.at, access.region);
}

void RaceCheck::pass_access(const PlannedAccess& access) {
  const Space space = access.space;
  if (!is_on_ || space == Space::scratch) return;
  GroupRaces& races = access.at.group.races;
  const WaveClock& wave = races.clock.waves[access.at.wave().index];
  BufferHistory* buffer = space == Space::global ? &history_of(*access.region) : nullptr;
  if (buffer != nullptr && access.kind != AccessKind::load) note_store(*buffer);
  if (buffer != nullptr && buffer->is_only_read && access.kind == AccessKind::load) return;
  const bool may_synchronise = access.kind == AccessKind::atomic &&
                               (common_.paths.may_acquire() || access.plain.shape.compares_and_swaps());
  if (!may_synchronise && may_log(wave, space)) {
    if (buffer == nullptr && races.clock.waves.size() == 1) return;
    AccessLog& log = buffer != nullptr ? buffer->log : races.lds_log;
    const LoggedAccess entry{
        wave.epochs[space].now,     races.clock.began,      0,          wave.id, blamed_site(access.at),
        access.arrangement.pattern, access.addresses.width, access.kind};
    races.clock.left_records |= buffer != nullptr && log.is_open();
    if (log.is_open() && log.add(entry, access.addresses, access.arrangement, common_.footprints)) return;
  }
  check_unlisted(access, buffer);
}

[[gnu::noinline]] void RaceCheck::check_unlisted(PlannedAccess access, BufferHistory* buffer) {
  if (common_.is_member && buffer != nullptr && !buffer->has_stores && buffer->log.is_full()) {
    buffer->is_only_read = true;
    buffer->log = {};
    return;
  }
  const Footprint& footprint = access.footprint();
  const auto ignores_load = [&](const Piece& piece) {
    return AccessHistory::ignores_load(buffer->lines[piece.line - buffer->first_line], piece);
  };
  // That is how it soon is with a table that many workgroups read.
  if (buffer != nullptr && access.kind == AccessKind::load && !access.plain.shape.coherent &&
      std::ranges::all_of(footprint.pieces, ignores_load))
    return;
  check(access.at, access.record(), footprint);
}

bool RaceCheck::vouches_for_batch(const BlockEntry& entry, const LoadBatch& /*batch*/) {
  const GroupRaces& races = entry.group.races;
  return may_log(races.clock.waves[entry.now.wave.index], Space::lds) && races.lds_log.takes_any_load();
}

void RaceCheck::pass_batch(const BlockEntry& entry, const LoadBatch& batch) const {
  GroupRaces& races = entry.group.races;
  if (!is_on_ || races.clock.waves.size() == 1) return;
  const WaveClock& wave = races.clock.waves[entry.now.wave.index];
  races.lds_log.add({.time = wave.epochs.lds.now,
                     .group_began = races.clock.began,
                     .who = wave.id,
                     .kind = AccessKind::load},
                    batch.run());
}

}  // namespace gcn::check
