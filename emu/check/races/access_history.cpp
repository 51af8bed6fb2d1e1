#include "emu/check/races/access_history.hpp"

#include <algorithm>
#include <utility>

namespace gcn::check {
namespace {

using emu::AccessKind;

constexpr auto kLoads = static_cast<size_t>(AccessKind::load);
constexpr auto kAtomics = static_cast<size_t>(AccessKind::atomic);
constexpr auto kStores = static_cast<size_t>(AccessKind::store);

/// Counts for each dword the stores of one value that are kept side by side. Sixteen are enough, since more
/// waves than that span two workgroups.
class EqualStores {
 public:
  void count(uint64_t dwords) {
    for (uint64_t& digit : binary_digits_) dwords &= std::exchange(digit, digit ^ dwords);
    crowded_ |= dwords;
  }
  uint64_t crowded() const { return crowded_; }

 private:
  std::array<uint64_t, 4> binary_digits_{};
  uint64_t crowded_ = 0;
};

void take_over(LineHistory& line, const NewAccess& incoming) {
  if (line.owner == incoming.owner) return;
  line.owner = incoming.owner;
  line.repeatable = {};
  line.foreign = line.touched[0] | line.touched[1] | line.touched[2];
}

/// The dwords of a new store, by what they replace.
struct Replacements {
  uint64_t before_barrier = 0;
  uint64_t since_barrier = 0;

  /// For a store that happens before the new one. What that one replaced, the new one replaces too.
  void add(const Record& earlier, const Piece& overlap, NewAccess& incoming) {
    if (earlier.who.group != incoming.record.who.group) return;
    const bool unpublished = earlier.time == incoming.record.time;
    const Replaced worst = unpublished ? Replaced::since_barrier : Replaced::before_barrier;
    const uint64_t changed = earlier.replaced >= worst ? overlap.dwords : incoming.changed_dwords(overlap);
    (unpublished ? since_barrier : before_barrier) |= changed;
    if (earlier.replaced != Replaced::nothing) before_barrier |= overlap.dwords;
  }
};

/// Where two stores that nothing orders leave a value that depends on their order.
uint64_t disputed_dwords(const Record& earlier, const Piece& overlap, NewAccess& incoming) {
  const bool same_group = earlier.who.group == incoming.record.who.group;
  const Replaced harmless = same_group ? Replaced::before_barrier : Replaced::nothing;
  return earlier.replaced > harmless ? overlap.dwords : incoming.changed_dwords(overlap);
}

}  // namespace

LineHistory AccessHistory::copy_of(const LineHistory& line) {
  LineHistory copy = line;
  copy.records = records_.copy_of(line.records);
  return copy;
}

void AccessHistory::add_to(emu::Territory& territory, uint64_t number, const LineHistory& line) const {
  const auto add = [&](const LineHistory& plane, uint8_t bytes) {
    for (const AccessKind kind : {AccessKind::load, AccessKind::store, AccessKind::atomic}) {
      if (const uint64_t dwords = plane.touched[static_cast<size_t>(kind)]; dwords != 0)
        territory.add(number, kind, dwords, bytes);
    }
  };
  if (line.other_bytes == 0) return add(line, kWholeDword);
  add(line, 1);
  for (unsigned byte = 1; byte < 4; ++byte) add(other_bytes_[line.other_bytes - 1][byte - 1], 1U << byte);
}

void AccessHistory::visit_bytes(LineHistory& line, const Piece& piece, NewAccess& incoming) {
  if (line.other_bytes == 0) {
    other_bytes_.push_back({copy_of(line), copy_of(line), copy_of(line)});
    line.other_bytes = static_cast<uint32_t>(other_bytes_.size());
  }
  std::array<LineHistory, 3>& others = other_bytes_[line.other_bytes - 1];
  emu::for_each_lane(piece.bytes, [&](unsigned byte) {
    const Piece plane{piece.line, piece.dwords, piece.lanes, static_cast<uint8_t>(1U << byte)};
    visit_plane(byte == 0 ? line : others[byte - 1], plane, incoming);
  });
}

inline void AccessHistory::keep(LineHistory& line, uint64_t dwords, const Piece& piece, Replaced replaced,
                                NewAccess& incoming) {
  if (dwords == 0) return;
  incoming.left_record = true;
  line.touched[static_cast<size_t>(incoming.record.kind)] |= dwords;
  if (incoming.party > line.party) {
    line.party = incoming.party;
    line.party_dwords = 0;
  }
  if (incoming.party == line.party) line.party_dwords |= dwords;

  Record record = incoming.record;
  record.dwords = dwords;
  record.replaced = replaced;
  // The first record of a line is listed, since a table is not worth making for one.
  const bool has_records = (line.records.newest | line.records.first_table) != 0;
  if (incoming.is_scattered && has_records) record.dwords = keep_shared(line, record, piece, incoming);
  if (record.dwords == 0) return;
  if (record.pattern == LaneMap::kIrregular) {
    record.lane_key = piece.lanes;
    // Only where the wave has been before is it worth fetching the newest record, to add to it.
    Record* newest = (line.repeatable[kLoads] | line.repeatable[kAtomics]) != 0
                         ? records_.newest_of(line.records)
                         : nullptr;
    if (newest != nullptr && newest->is_like(record)) {
      newest->dwords |= record.dwords;
      newest->lane_key |= piece.lanes;
      return;
    }
  }
  records_.add(line.records, record);
}

/// Gives the dwords that are left for a listed record.
uint64_t AccessHistory::keep_shared(LineHistory& line, const Record& record, const Piece& piece,
                                    const NewAccess& incoming) {
  constexpr int kMostDwords = sizeof(Record) / 4;
  const bool irregular = record.pattern == LaneMap::kIrregular;
  if (std::popcount(record.dwords) > kMostDwords || (irregular && incoming.addresses == nullptr))
    return record.dwords;
  uint64_t left = 0;
  emu::for_each_lane(record.dwords, [&](unsigned dword) {
    emu::LaneMask lanes = irregular ? piece.lanes : 1;
    const Piece single = piece.with(uint64_t{1} << dword);
    while (!std::has_single_bit(lanes) &&
           !overlaps(single, incoming.addresses[first_lane(lanes)], record.width))
      lanes &= lanes - 1;
    if (!records_.add_shared(line.records, record, dword, first_lane(lanes))) left |= single.dwords;
  });
  return left;
}

void AccessHistory::add(LineHistory& line, const Piece& piece, bool opposed, NewAccess& incoming) {
  take_over(line, incoming);
  const auto kind = static_cast<size_t>(incoming.record.kind);
  const uint64_t fresh = piece.dwords & ~line.witnessed[kind];
  const uint64_t seen = fresh & line.touched[kind];
  const uint64_t maybe_own = incoming.party < line.party    ? seen
                             : incoming.party == line.party ? line.party_dwords
                                                            : 0;
  if (!opposed && (seen & maybe_own) == 0) {
    line.witnessed[kind] |= seen;
    keep(line, fresh, piece, Replaced::nothing, incoming);
  } else if (kind == kStores) {
    add_store(line, piece, incoming);
  } else {
    add_load_or_atomic(line, piece, incoming);
  }
  // A wave's store stands for its loads of the same bytes.
  line.repeatable[kind == kStores ? kLoads : kind] |= piece.dwords;
}

void AccessHistory::add_store(LineHistory& line, const Piece& piece, NewAccess& incoming) {
  Replacements replacements;
  EqualStores equal_stores;
  records_.for_each_overlap(line.records, piece.dwords, [&](Record& earlier, uint64_t overlap) {
    const bool ordered = incoming.precedes(earlier);
    if (earlier.kind != AccessKind::store) {
      if (ordered || earlier.reads_flag) return;
      const uint64_t racy = earlier.reads_own_store ? incoming.changed_dwords(piece.with(overlap)) : overlap;
      if (racy != 0) incoming.races_with(earlier, piece.with(racy));
    } else if (ordered) {
      replacements.add(earlier, piece.with(overlap), incoming);
      earlier.dwords &= ~overlap;
    } else {
      const uint64_t disputed = disputed_dwords(earlier, piece.with(overlap), incoming);
      if (disputed != 0) incoming.races_with(earlier, piece.with(disputed));
      earlier.dwords &= ~(disputed | (overlap & equal_stores.crowded()));
      equal_stores.count(overlap);
    }
  });
  const auto [before_barrier, since_barrier] = replacements;
  keep(line, piece.dwords & ~(before_barrier | since_barrier), piece, Replaced::nothing, incoming);
  keep(line, before_barrier & ~since_barrier, piece, Replaced::before_barrier, incoming);
  keep(line, since_barrier, piece, Replaced::since_barrier, incoming);
  line.repeatable[kStores] |= since_barrier;
}

uint64_t AccessHistory::stored_by(LineHistory& line, uint64_t dwords, WaveId who, Time since) {
  uint64_t stored = 0;
  records_.for_each_overlap(line.records, dwords, [&](const Record& record, uint64_t overlap) {
    if (record.kind == AccessKind::store && record.who == who && record.time >= since) stored |= overlap;
  });
  return stored;
}

void AccessHistory::add_load_or_atomic(LineHistory& line, const Piece& piece, NewAccess& incoming) {
  const Record& current = incoming.record;
  const auto kind = static_cast<size_t>(current.kind);
  uint64_t dwords = piece.dwords;
  uint64_t own_values = 0;
  if (kind == kLoads && (dwords & line.touched[kStores]) != 0) {
    own_values = stored_by(line, dwords, current.who, incoming.since_barrier);
    // Once an atomic has published the store, it no longer stands for this load against later stores.
    if (own_values != 0) dwords &= ~stored_by(line, dwords, current.who, current.time);
  }
  const uint64_t fresh = dwords & ~line.witnessed[kind];

  uint64_t by_other_party = 0;
  uint64_t by_one_peer = 0;
  uint64_t by_two_peers = 0;
  records_.for_each_overlap(line.records, dwords, [&](Record& earlier, uint64_t overlap) {
    const bool ordered = incoming.precedes(earlier);
    if (earlier.kind != current.kind) {
      const bool tolerated =
          earlier.kind == AccessKind::store ? current.reads_flag : earlier.tolerant || current.tolerant;
      const uint64_t racy = overlap & ~(earlier.kind == AccessKind::store ? own_values : 0);
      if (!ordered && tolerated && earlier.kind == AccessKind::store)
        incoming.reads_flag_of(earlier, piece.with(overlap));
      if (!ordered && !tolerated && racy != 0) incoming.races_with(earlier, piece.with(racy));
    } else if (ordered) {
      earlier.dwords &= ~fresh;
    } else if (incoming.parties_are_waves || earlier.who.group != current.who.group) {
      by_other_party |= overlap;
    } else {
      by_two_peers |= by_one_peer & overlap;
      by_one_peer |= overlap;
    }
  });
  keep(line, fresh & ~by_two_peers & ~own_values, piece, Replaced::nothing, incoming);
  incoming.record.reads_own_store = true;
  keep(line, fresh & ~by_two_peers & own_values, piece, Replaced::nothing, incoming);
  incoming.record.reads_own_store = false;
  line.witnessed[kind] |= by_other_party;
}

}  // namespace gcn::check
