#include "emu/check/races/races.hpp"

#include <algorithm>
#include <utility>

#include "emu/check/fast/load_batch.hpp"
#include "emu/check/fast/planned_access.hpp"
#include "emu/check/races/current_access.hpp"
#include "emu/check/state.hpp"

namespace gcn::check {
namespace {

using emu::AccessKind;
using emu::Space;

constexpr size_t kMostLdsLogBytes = 1 << 20;
/// A history takes about as much memory as the data, so a log may take a little more than that.
constexpr size_t log_bytes_for(uint64_t buffer_bytes) {
  return std::clamp<size_t>(2 * buffer_bytes, 1 << 18, 1 << 26);
}

/// An access from a log. It races with nothing, and overwrites no store.
class ReplayedAccess final : public NewAccess {
 public:
  ReplayedAccess(const LoggedAccess& access, const Footprint& footprint, Space space) {
    describe(footprint,
             Record{.time = access.time, .who = access.who, .site = access.site, .kind = access.kind}, space,
             access.group_began, access.time);
  }

  bool precedes(const Record& earlier) const override {
    return is_ordered_by_barriers(earlier.who, earlier.time, record.who,
                                  barrier_before(record.who, record.time));
  }
  uint64_t changed_dwords(const Piece& piece) override { return piece.dwords; }
  void races_with(const Record& /*earlier*/, const Piece& /*piece*/) override {}
};

/// See LoggedAccess.
bool may_log(const WaveClock& wave, Space space) {
  return wave.knowledge.channels == 0 && wave.epochs[space].now == wave.epochs[space].since_barrier;
}

}  // namespace

RaceCheck::RaceCheck(Common& common)
    : common_(common),
      memory_(common.memory),
      is_on_(common.is_member || common.options.is_on(emu::FindingKind::lds_race) ||
             common.options.is_on(emu::FindingKind::global_race) ||
             // PendingStoreCheck needs the order, where the code may have left out a wait on purpose.
             (!common.facts.is_compiled && common.options.is_on(emu::FindingKind::missing_waitcnt))),
      ordering_(common.ordering) {}

void RaceCheck::forget_lds(GroupRaces& races) {
  races.lds_log.open(0, kMostLdsLogBytes);
  if (!races.used_lines.empty()) forget_lds_history(races);
}

[[gnu::noinline]] void RaceCheck::forget_lds_history(GroupRaces& races) {
  for (const uint32_t line : races.used_lines) races.lds_lines[line] = {};
  races.used_lines.clear();
  races.lds_history.clear();
}

void RaceCheck::group_begins(const emu::Workgroup& group, GroupState& state) {
  GroupRaces& races = state.races;
  forget_lds(races);
  races.lds_lines.resize((group.residency.lds.size + kLineBytes - 1) / kLineBytes);
  races.next_barrier.reset();
  races.unfenced = {};
  ordering_.begin(races.clock, group);
}

void RaceCheck::barrier_releases(const emu::Workgroup& /*group*/, GroupState& state) {
  const Fences fences = std::exchange(state.races.next_barrier, std::nullopt).value_or(kAllFences);
  if (fences.lds) forget_lds(state.races);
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
bool RaceCheck::holds_back(const Context& at, const emu::Region* region) {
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

bool RaceCheck::vouches_for_site(const SitePlan& plan) const {
  if (!is_on_ || !plan.plain) return true;
  const AccessKind kind = plan.plain->shape.kind;
  return !plan.paths->reads_flag && (!plan.facts.marks.is_atomic || kind == AccessKind::atomic) &&
         (kind != AccessKind::store || !common_.paths.reads_flags_in(plan.plain->space) ||
          plan.plain->space == Space::scratch);
}

bool RaceCheck::vouches_for_block(const BlockEntry& entry) { return entry.state.held_loads.empty(); }

bool RaceCheck::vouches_for_loop(const LoopEntry& entry) { return entry.state.held_loads.empty(); }

bool RaceCheck::vouches_for_access(const PlannedAccess& access) {
  if (!is_on_ || access.space() == Space::scratch) return true;
  // Where the two halves of a write2 overlap, the second replaces a value that is not yet in memory.
  const uint16_t pattern = access.arrangement.pattern;
  if (access.part != 0 && access.kind() == AccessKind::store &&
      (pattern == LaneMap::kIrregular || common_.footprints.lanes_meet(pattern, pattern, access.plain.step)))
    return false;
  return (!access.at.marks().is_atomic || access.kind() == AccessKind::atomic) &&
         !holds_back(access.at, access.region);
}

void RaceCheck::pass_access(const PlannedAccess& access) {
  const Space space = access.space();
  if (!is_on_ || space == Space::scratch) return;
  GroupRaces& races = access.at.group.races;
  const WaveClock& wave = races.clock.waves[access.at.wave().index];
  BufferHistory* buffer = access.region != nullptr ? &history_of(*access.region) : nullptr;
  if (buffer != nullptr && access.kind() != AccessKind::load) note_store(*buffer);
  if (buffer != nullptr && buffer->is_only_read && access.kind() == AccessKind::load) return;
  const bool may_synchronise = access.kind() == AccessKind::atomic &&
                               (common_.paths.may_acquire() || access.plain.shape.compares_and_swaps());
  if (!may_synchronise && may_log(wave, space)) {
    if (buffer == nullptr && races.clock.waves.size() == 1) return;
    AccessLog& log = buffer != nullptr ? buffer->log : races.lds_log;
    const LoggedAccess entry{wave.epochs[space].now,
                             races.clock.began,
                             0,
                             wave.id,
                             blamed_site(access.at),
                             access.arrangement.pattern,
                             access.addresses.width,
                             access.kind()};
    races.clock.left_records |= buffer != nullptr && log.is_open();
    if (log.is_open() && log.add(entry, access.addresses, access.arrangement, common_.footprints)) return;
  }
  check_unlisted(access, buffer);
}

[[gnu::noinline]] void RaceCheck::check_unlisted(const PlannedAccess& access, BufferHistory* buffer) {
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
  if (buffer != nullptr && access.kind() == AccessKind::load && !access.plain.shape.coherent &&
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

void RaceCheck::close_lds_log(GroupRaces& races) {
  const Footprints::Restorer restorer(common_.footprints);
  races.lds_log.close(common_.footprints, [&races](const LoggedAccess& access, const Footprint& footprint) {
    ReplayedAccess replayed(access, footprint, Space::lds);
    visit_lds(races, footprint, replayed);
  });
}

void RaceCheck::close_log(BufferHistory& buffer) {
  const Footprints::Restorer restorer(common_.footprints);
  buffer.log.close(common_.footprints, [this](const LoggedAccess& access, const Footprint& footprint) {
    ReplayedAccess replayed(access, footprint, Space::global);
    for (const Piece& piece : footprint.pieces)
      device_history_.visit(global_line(piece.line), piece, replayed);
  });
  buffer.log = {};
}

void RaceCheck::visit_lds(GroupRaces& races, const Footprint& footprint, NewAccess& incoming) {
  for (const Piece& piece : footprint.pieces) {
    LineHistory& line = races.lds_lines[piece.line];
    if (line.owner == 0 && line.other_bytes == 0)
      races.used_lines.push_back(static_cast<uint32_t>(piece.line));
    races.lds_history.visit(line, piece, incoming);
  }
}

bool RaceCheck::is_only_read(const Footprint& footprint) {
  return std::ranges::all_of(footprint.pieces, [this](const Piece& piece) {
    return history_of(*memory_.region_at(piece.first_byte())).is_only_read;
  });
}

void RaceCheck::visit_global(const Footprint& footprint, NewAccess& incoming) {
  for (const Piece& piece : footprint.pieces) {
    BufferHistory& buffer = buffer_of_line(piece.line);
    // The lanes of one access may go to several buffers.
    if (incoming.record.kind != AccessKind::load && common_.is_member)
      note_store(history_of(*memory_.region_at(piece.first_byte())));
    if (buffer.log.is_open()) close_log(buffer);
    // The histories of scattered lines are fetched side by side.
    const LineHistory& line = buffer.lines[piece.line - buffer.first_line];
    __builtin_prefetch(&line.owner);
    __builtin_prefetch(&line.other_bytes);
  }
  for (const Piece& piece : footprint.pieces) device_history_.visit(global_line(piece.line), piece, incoming);
  // Each member would have its own history of all lines that scattered accesses reach.
  constexpr size_t kMostTablesOfMember = 1024;
  if (common_.is_member && device_history_.table_count() > kMostTablesOfMember) throw emu::Team::GivesUp();
}

inline RaceCheck::BufferHistory& RaceCheck::history_of(const emu::Region& region) {
  return buffers_.of(region, [&](BufferHistory& buffer) {
    all_buffers_.push_back(&buffer);
    buffer.address = region.address;
    buffer.is_only_read = common_.buffers.of(region).is_input;
    buffer.first_line = region.address / kLineBytes;
    // A log has offsets of 32 bits, and must own its first line.
    if (region.address % kLineBytes == 0 && region.size <= UINT32_MAX)
      buffer.log.open(region.address, log_bytes_for(common_.is_member ? region.size / 4 : region.size));
  });
}

std::set<uint64_t> RaceCheck::written_buffers() const {
  std::set<uint64_t> written;
  for (const BufferHistory* buffer : all_buffers_) {
    if (buffer->has_stores) written.insert(buffer->address);
  }
  return written;
}

void RaceCheck::add_written_buffers(emu::Territory& territory) {
  for (BufferHistory* buffer : all_buffers_) {
    if (buffer->log.is_open() && buffer->has_stores) buffer->log.add_to(territory, common_.footprints);
    buffer->lines.for_each([&](uint64_t index, const LineHistory& line) {
      for (const AccessKind kind : {AccessKind::load, AccessKind::store, AccessKind::atomic}) {
        if (const uint64_t dwords = device_history_.touched(line, kind); dwords != 0)
          territory.add(buffer->first_line + index, kind, dwords);
      }
    });
  }
}

bool RaceCheck::add_loads_from(const std::set<uint64_t>& buffers, emu::Territory& territory) {
  for (BufferHistory* buffer : all_buffers_) {
    if (buffer->has_stores || !buffers.contains(buffer->address)) continue;
    if (buffer->is_only_read) return false;
    if (buffer->log.is_open()) buffer->log.add_to(territory, common_.footprints);
  }
  return true;
}

RaceCheck::BufferHistory& RaceCheck::buffer_of_line(uint64_t line) {
  const emu::Region* region = memory_.region_at(line * kLineBytes);
  return history_of(region != nullptr ? *region : *memory_.first_overlap(line * kLineBytes, kLineBytes));
}

LineHistory& RaceCheck::global_line(uint64_t line) {
  BufferHistory& buffer = buffer_of_line(line);
  return buffer.lines[line - buffer.first_line];
}

}  // namespace gcn::check
