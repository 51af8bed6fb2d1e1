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
  const LocatedAccess& located = access.located;
  // Where the two halves of a write2 overlap, the second replaces a value that is not yet in memory.
  const uint16_t pattern = located.arrangement().pattern;
  if (access.space == Space::lds && access.kind == AccessKind::store && located.part != 0 &&
      (located.is_irregular() || common_.footprints.lanes_meet(pattern, pattern, located.plain().step)))
    return false;
  return (access.kind == AccessKind::atomic || !access.marks().is_atomic) &&
         (access.kind != AccessKind::load || !located.plan.may_be_discarded ||
          !holds_back(access.at(), located.region));
}

void RaceCheck::pass_access(const PlannedAccess& access) {
  const Space space = access.space;
  if (!is_on_ || space == Space::scratch) return;
  const LocatedAccess& located = access.located;
  GroupRaces& races = access.entry.group.races;
  const bool may_synchronise = access.kind == AccessKind::atomic &&
                               (common_.paths.may_acquire() || located.plain().shape.compares_and_swaps());
  if (space == Space::lds && races.lds_is_safe && !may_synchronise) return;
  const WaveClock& wave = races.clock.waves[access.wave().index];
  BufferHistory* buffer = space == Space::global ? &history_of(*located.region) : nullptr;
  if (space == Space::global && access.kind != AccessKind::load) note_store(*buffer);
  if (space == Space::global && access.kind == AccessKind::load && buffer->is_only_read) return;
  if (!may_synchronise && may_log(wave, space)) {
    if (space == Space::lds && races.clock.waves.size() == 1) return;
    AccessLog& log = space == Space::global ? buffer->log : races.lds_log;
    if (log.is_open()) {
      if (space == Space::global) races.clock.left_records = true;
      const LoggedAccess entry{
          wave.epochs[space].now,        races.clock.began,       0,          wave.id, access.blamed_site(),
          located.arrangement().pattern, located.addresses.width, access.kind};
      if (log.add(entry, located.addresses, located.arrangement(), common_.footprints)) return;
    }
  }
  check_unlisted(access, buffer, may_synchronise);
}

// That is how it soon is with a table that many workgroups read, or with the bins of a histogram.
bool RaceCheck::ignores(BufferHistory& buffer, const PlannedAccess& access) {
  const LocatedAccess& located = access.located;
  if (access.kind == AccessKind::store || buffer.log.is_open() || buffer.address % kLineBytes != 0)
    return false;
  const auto is_ignored = [&](uint64_t line, uint64_t dwords) {
    return AccessHistory::ignores(access.kind, buffer.lines[line - buffer.first_line], dwords);
  };
  if (located.is_irregular() && access.kind == buffer.latest_kind &&
      buffer.settled.holds(located.begin, located.end, is_ignored))
    return true;
  return located.all_pieces(common_.footprints,
                            [&](const Piece& piece) { return is_ignored(piece.line, piece.dwords); });
}

[[gnu::noinline]] void RaceCheck::check_unlisted(PlannedAccess access, BufferHistory* buffer,
                                                 bool may_synchronise) {
  if (common_.is_member && buffer != nullptr && !buffer->has_stores && buffer->log.is_full()) {
    buffer->is_only_read = true;
    buffer->log = {};
    return;
  }
  if (buffer != nullptr && !may_synchronise && ignores(*buffer, access)) return;
  check(access.at(), access.record(common_.scans), access.located.footprint(common_.footprints));
}

bool RaceCheck::vouches_for_batch(const BlockEntry& entry, const LoadBatch& /*batch*/) {
  const GroupRaces& races = entry.group.races;
  if (races.lds_is_safe) return true;
  return may_log(races.clock.waves[entry.now.wave.index], Space::lds) && races.lds_log.takes_any_load();
}

void RaceCheck::pass_batch(const BlockEntry& entry, const LoadBatch& batch) const {
  GroupRaces& races = entry.group.races;
  if (!is_on_ || races.lds_is_safe || races.clock.waves.size() == 1) return;
  const WaveClock& wave = races.clock.waves[entry.now.wave.index];
  races.lds_log.add({.time = wave.epochs.lds.now,
                     .group_began = races.clock.began,
                     .who = wave.id,
                     .kind = AccessKind::load},
                    batch.run());
}

}  // namespace gcn::check
