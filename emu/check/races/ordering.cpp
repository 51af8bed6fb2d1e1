#include "emu/check/races/ordering.hpp"

#include <bit>

namespace gcn::check {
namespace {

/// The dwords of one line all have different channels.
Channels channels_of(uint64_t line, uint64_t dwords) {
  return std::rotl(dwords, static_cast<int>(line * 0x9e3779b97f4a7c15U >> 58));
}

}  // namespace

void ReleaseTable::release(std::span<const Piece> pieces, WaveId who, const Knowledge& knowledge) {
  for (const Piece& piece : pieces) {
    Line& line = lines_[piece.line];
    if (line.latest != who) line.earlier_dwords = line.dwords;
    line.latest = who;
    line.dwords |= piece.dwords;
    line.knowledge.join(knowledge);
  }
}

Knowledge ReleaseTable::acquire(std::span<const Piece> pieces, WaveId who) const {
  Knowledge knowledge;
  for (const Piece& piece : pieces) {
    const auto found = lines_.find(piece.line);
    if (found == lines_.end()) continue;
    const Line& line = found->second;
    const uint64_t dwords = piece.dwords & (line.latest == who ? line.earlier_dwords : line.dwords);
    if (dwords == 0) continue;
    knowledge.join(line.knowledge);
    knowledge.channels |= channels_of(piece.line, dwords);
  }
  return knowledge;
}

void Ordering::begin(GroupClock& clock, const emu::Workgroup& group) {
  clock.waves.assign(group.waves.size(), {});
  for (uint32_t index = 0; index < clock.waves.size(); ++index) {
    clock.waves[index].id = {static_cast<uint32_t>(group.residency.number), index};
  }
  clock.left_records = false;
  pass_barrier(clock, kAllFences);
  clock.began = clock.last_barrier.lds;
}

void Ordering::pass_barrier(GroupClock& group, Fences fences) {
  if (std::ranges::any_of(group.waves, [](const WaveClock& wave) { return wave.knowledge.channels != 0; })) {
    Knowledge shared;
    for (const WaveClock& wave : group.waves) shared.join(wave.knowledge);
    for (WaveClock& wave : group.waves) wave.knowledge = shared;
  }
  if (fences.lds) group.lds_releases.clear();
  for (const emu::Space space : kOrderedSpaces) {
    if (!fences[space]) continue;
    group.last_barrier[space] = ++clock_;
    for (WaveClock& wave : group.waves) wave.epochs[space].now = wave.epochs[space].since_barrier = ++clock_;
  }
}

void Ordering::pass_fence(WaveClock& wave, Fences fences) {
  for (const emu::Space space : kOrderedSpaces) {
    if (fences[space]) wave.epochs[space].latest_fence = wave.epochs[space].now = ++clock_;
  }
}

void Ordering::end(const GroupClock& group) {
  if (!group.left_records && !releases_.empty()) releases_.erase(group.waves.front().id.group);
}

void Ordering::acquire(GroupClock& group, WaveClock& wave, emu::Space space, std::span<const Piece> pieces) {
  wave.knowledge.join(table_of(group, space).acquire(pieces, wave.id));
}

void Ordering::release(GroupClock& group, WaveClock& wave, emu::Space space, std::span<const Piece> pieces,
                       bool is_relaxed) {
  const Time now = ++clock_;
  const Knowledge& known = wave.knowledge;
  table_of(group, space)
      .release(pieces, wave.id,
               space == emu::Space::lds ? Knowledge{now, known.of_device, known.channels}
                                        : Knowledge{0, now, known.channels});
  if (!is_relaxed) pass_fence(wave, kAllFences);
  wave.epochs.lds.now = wave.epochs.global.now = ++clock_;

  Channels channels = 0;
  for (const Piece& piece : pieces) channels |= channels_of(piece.line, piece.dwords);
  std::vector<Releases>& of_group = releases_[wave.id.group];
  of_group.resize(group.waves.size() + 1);
  of_group[wave.id.wave].latest = now;
  of_group[wave.id.wave].add(now, {wave.epochs.lds.latest_fence, wave.epochs.global.latest_fence}, channels);
  of_group.back().add(now, group.last_barrier, channels);
}

void Ordering::Releases::add(Time time, BySpace<Time> covered, Channels on) {
  first = first != 0 ? std::min(first, time) : time;
  covers = {std::max(covers.lds, covered.lds), std::max(covers.global, covered.global)};
  channels |= on;
}

void Ordering::separate_store(const GroupClock& group, WaveClock& wave) {
  wave.epochs.lds.now = wave.epochs.global.now = ++clock_;
  std::vector<Releases>& of_group = releases_[wave.id.group];
  of_group.resize(group.waves.size() + 1);
  of_group[wave.id.wave].knowledge = wave.knowledge;
  of_group[wave.id.wave].last_barrier = group.last_barrier;
}

void Ordering::acquire_from_store(WaveClock& wave, const Event& store, const Piece& flag) {
  const auto found = releases_.find(store.who.group);
  if (found == releases_.end()) return;
  const Time after = store.time + 1;
  const Channels channels = channels_of(flag.line, flag.dwords);
  Releases& of_wave = found->second[store.who.wave];
  of_wave.add(after, {after, after}, channels);
  found->second.back().add(after, of_wave.last_barrier, channels);
  const Knowledge& known = of_wave.knowledge;
  const bool is_in_group = store.space == emu::Space::lds;
  // What the storing wave has acquired since cannot have come with the flag.
  wave.knowledge.join({is_in_group ? after : 0, is_in_group ? std::min(known.of_device, after) : after,
                       known.channels | channels});
}

bool Ordering::was_handed_over(const Event& earlier, const WaveClock& wave) const {
  const Knowledge& knowledge = wave.knowledge;
  const Time known_until =
      std::max(knowledge.of_device, earlier.who.group == wave.id.group ? knowledge.of_group : 0);
  const auto found = releases_.find(earlier.who.group);
  if (earlier.time >= known_until || found == releases_.end()) return false;
  const auto hand_over = [&](const Releases& releases) {
    const bool is_covered = earlier.time < releases.covers[earlier.space] ||
                            (earlier.is_atomic && earlier.time < releases.latest);
    return is_covered && releases.first <= known_until && (releases.channels & knowledge.channels) != 0;
  };
  return hand_over(found->second[earlier.who.wave]) || hand_over(found->second.back());
}

}  // namespace gcn::check
