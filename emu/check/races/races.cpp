#include "emu/check/races/races.hpp"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "emu/check/names.hpp"

namespace gcn::check {
namespace {

using emu::AccessKind;
using emu::Space;

/// A history takes about as much memory as the data, so a log may take a few times that.
constexpr size_t kMostLdsLogBytes = 1 << 20;
constexpr size_t log_bytes_for(uint64_t buffer_bytes) {
  return std::clamp<size_t>(2 * buffer_bytes, 1 << 18, 1 << 26);
}

std::string_view role_of_earlier(AccessKind kind) {
  if (kind == AccessKind::atomic) return "the atomic that it races with";
  return kind == AccessKind::load ? "the load that it races with" : "the store that it races with";
}

}  // namespace

/// The current access, as the history sees it.
class RaceCheck::Arrival final : public Visitor {
 public:
  Arrival(RaceCheck& check, const Moment& moment, const emu::Access& access, const GroupClock& group)
      : check_(check),
        moment_(moment),
        access_(access),
        group_(group),
        wave_(group.waves[moment.wave().index]) {}

  void introduce(AccessKind kind, bool tolerant, const Spread& spread) {
    record = Record{.time = wave_.now,
                    .spread_key = spread.key,
                    .who = wave_.id,
                    .site = moment_.blamed.site.number,
                    .shape = spread.shape,
                    .width = spread.width,
                    .kind = kind,
                    .tolerant = tolerant};
    // Every atomic moves the wave's clock on, but stays as repeatable as it was.
    owner = kind == AccessKind::atomic ? wave_.since_barrier : wave_.now;
    since_barrier = wave_.since_barrier;
    parties_are_waves = access_.space == Space::lds;
    party = parties_are_waves ? wave_.since_barrier : group_.began;
  }

  bool precedes(const Record& earlier) const override {
    return check_.ordering_.precedes(earlier.who, earlier.time, group_, wave_);
  }

  uint64_t changed_dwords(const Piece& piece) override {
    if (!changes_) find_changes();
    if (changes_->every_dword && piece.bytes == kWholeDword) return piece.dwords;
    const bool irregular = record.shape == Spread::kIrregular;
    uint64_t dwords = 0;
    emu::for_each_lane(changes_->lanes & (irregular ? piece.lanes : emu::kAllLanes), [&](unsigned lane) {
      const uint64_t first = access_.address[lane];
      if (first / kLineBytes > piece.line || (first + access_.bytes) / kLineBytes < piece.line) return;
      emu::for_each_lane(changes_->bytes[lane], [&](unsigned byte) {
        if (piece.holds(first + byte)) dwords |= uint64_t{1} << ((first + byte) / 4 % 64);
      });
    });
    return dwords;
  }

  void races_with(const Record& earlier, const Piece& piece) override {
    emu::LaneMask lanes = 0;
    emu::for_each_lane(access_.performed(), [&](unsigned lane) {
      if (overlaps(piece, access_.address[lane], access_.bytes)) lanes |= emu::lane_bit(lane);
    });
    const emu::Place other{check_.reporter_.pc_of(earlier.site),
                           launch().dispatch().group_id(earlier.who.group), earlier.who.wave,
                           check_.footprints_.lanes_in(earlier.spread(), piece)};
    const auto kind =
        access_.space == Space::lds ? emu::FindingKind::lds_race : emu::FindingKind::global_race;
    check_.reporter_.report({kind, moment_.place(lanes), other, role_of_earlier(earlier.kind)},
                            [&] { return message(earlier, other, piece); });
  }

 private:
  const emu::Launch& launch() const { return check_.reporter_.launch(); }

  const std::byte* memory_at(uint64_t address) const {
    if (access_.space == Space::lds) return &moment_.now.lds[address];
    return launch().device().memory().region_at(address)->host(address);
  }

  /// Which bytes of a store differ from those in memory.
  struct Changes {
    emu::LaneMask lanes;
    bool every_dword;
    std::array<uint16_t, emu::kWaveSize> bytes;
  };

  void find_changes() {
    Changes& changes = changes_.emplace();
    changes.every_dword = access_.bytes % 4 == 0;
    emu::for_each_lane(access_.performed(), [&](unsigned lane) {
      const std::byte* old = memory_at(access_.address[lane]);
      unsigned bytes = 0;
      for (unsigned byte = 0; byte < access_.bytes; ++byte) {
        bytes |= unsigned{old[byte] != std::byte{access_.stored_byte(lane, byte)}} << byte;
        if (byte % 4 == 3)
          changes.every_dword &= (bytes >> (byte - 3)) != 0 && access_.address[lane] % 4 == 0;
      }
      changes.bytes[lane] = static_cast<uint16_t>(bytes);
      if (bytes != 0) changes.lanes |= emu::lane_bit(lane);
    });
  }

  std::string message(const Record& earlier, const emu::Place& other, const Piece& piece) const {
    const uint64_t address =
        piece.line * kLineBytes + 4 * std::countr_zero(piece.dwords) + std::countr_zero(piece.bytes);
    const std::string race =
        fmt::format("{} at {} races with {} {}", noun_for(record.kind),
                    describe_address(launch(), access_.space, address),
                    earlier.kind == AccessKind::atomic ? "an" : "a", noun_for(earlier.kind));
    if (earlier.who.group == wave_.id.group) {
      return fmt::format("{} by wave {} of the same workgroup; put a barrier between them", race, other.wave);
    }
    return fmt::format("{} by workgroup ({}); only atomics or another launch can order workgroups", race,
                       fmt::join(other.workgroup, ","));
  }

  RaceCheck& check_;
  const Moment& moment_;
  const emu::Access& access_;
  const GroupClock& group_;
  const WaveClock& wave_;
  std::optional<Changes> changes_;
};

/// An access from a log. It races with nothing, and overwrites no store.
class RaceCheck::LateArrival final : public Visitor {
 public:
  LateArrival(const LoggedAccess& access, const Spread& spread, Space space) {
    record = Record{.time = access.time,
                    .spread_key = spread.key,
                    .who = access.who,
                    .site = access.site,
                    .shape = spread.shape,
                    .width = spread.width,
                    .kind = access.kind};
    owner = since_barrier = access.time;
    parties_are_waves = space == Space::lds;
    party = parties_are_waves ? access.time : access.group_began;
  }

  bool precedes(const Record& earlier) const override {
    return is_ordered_by_barriers(earlier.who, earlier.time, record.who,
                                  barrier_before(record.who, record.time));
  }
  uint64_t changed_dwords(const Piece& piece) override { return piece.dwords; }
  void races_with(const Record& /*earlier*/, const Piece& /*piece*/) override {}
};

void RaceCheck::forget_lds(GroupRaces& races) {
  races.lds_log.open(0, kMostLdsLogBytes);
  if (races.used_lines.empty()) return;
  for (const uint32_t line : races.used_lines) races.lds_lines[line] = {};
  races.used_lines.clear();
  races.lds_history.clear();
}

void RaceCheck::group_begins(GroupRaces& races, const emu::Workgroup& group) {
  forget_lds(races);
  races.lds_lines.resize(group.residency.lds.size / kLineBytes);
  ordering_.begin(races.clock, group);
}

void RaceCheck::barrier_releases(GroupRaces& races) {
  forget_lds(races);
  ordering_.pass_barrier(races.clock);
}

void RaceCheck::close_lds_log(GroupRaces& races) {
  const Footprints::Interlude interlude(footprints_);
  races.lds_log.close(footprints_, [&races](const LoggedAccess& access, const Footprint& footprint) {
    LateArrival arrival(access, footprint.spread, Space::lds);
    visit_lds(races, footprint, arrival);
  });
}

void RaceCheck::close_log(BufferHistory& buffer) {
  const Footprints::Interlude interlude(footprints_);
  buffer.log.close(footprints_, [this](const LoggedAccess& access, const Footprint& footprint) {
    LateArrival arrival(access, footprint.spread, Space::global);
    for (const Piece& piece : footprint.pieces)
      global_history_.visit(global_line(piece.line), piece, arrival);
  });
  buffer.log = {};
}

void RaceCheck::check(const Moment& moment, GroupRaces& races, const emu::Access& access,
                      const Footprint& footprint, SyncRole role) {
  const bool load = access.kind == AccessKind::load;
  const bool releases = access.kind == AccessKind::atomic || (role.atomic_in_source && !load);
  const bool watches = load && (access.coherent || role.atomic_in_source);
  const bool acquires = watches || (releases && role.returns);
  const Channels channels = acquires || releases ? channels_of(footprint) : 0;
  const bool device_wide = access.space != Space::lds;
  WaveClock& wave = races.clock.waves[moment.wave().index];

  Arrival arrival(*this, moment, access, races.clock);
  const bool compares = access.atomic == isa::Atomic::cmpswap || access.atomic == isa::Atomic::fcmpswap;
  arrival.introduce(releases ? AccessKind::atomic : access.kind, watches || compares, footprint.spread);
  if (access.space == Space::lds && races.clock.waves.size() > 1) {
    if (races.lds_log.is_open()) close_lds_log(races);
    visit_lds(races, footprint, arrival);
  } else if (access.space == Space::global) {
    visit_global(footprint, arrival);
    races.clock.left_traces |= arrival.left_record;
  }

  // What it learns cannot order the access itself, which would be made whatever it found.
  if (acquires) ordering_.acquire(races.clock, wave, channels, device_wide);
  if (releases) ordering_.release(races.clock, wave, channels, device_wide);
}

void RaceCheck::synchronise_device(const Moment& moment, GroupRaces& races) {
  WaveClock& wave = races.clock.waves[moment.wave().index];
  ordering_.acquire(races.clock, wave, 1, true);
  ordering_.release(races.clock, wave, 1, true);
}

void RaceCheck::visit_lds(GroupRaces& races, const Footprint& footprint, Visitor& visitor) {
  for (const Piece& piece : footprint.pieces) {
    LineHistory& line = races.lds_lines[piece.line];
    if (line.owner == 0 && line.other_bytes == 0)
      races.used_lines.push_back(static_cast<uint32_t>(piece.line));
    races.lds_history.visit(line, piece, visitor);
  }
}

void RaceCheck::visit_global(const Footprint& footprint, Visitor& visitor) {
  for (const Piece& piece : footprint.pieces) {
    BufferHistory& buffer = buffer_of_line(piece.line);
    if (buffer.log.is_open()) close_log(buffer);
    // The histories of scattered lines are fetched side by side.
    const LineHistory& line = buffer.lines[piece.line - buffer.first_line];
    __builtin_prefetch(&line.owner);
    __builtin_prefetch(&line.other_bytes);
  }
  for (const Piece& piece : footprint.pieces) global_history_.visit(global_line(piece.line), piece, visitor);
}

void RaceCheck::begin_history(const emu::Region& region, BufferHistory& buffer) {
  buffer.first_line = region.address / kLineBytes;
  // A log has offsets of 32 bits, and must own its first line.
  if (region.address % kLineBytes == 0 && region.size <= UINT32_MAX)
    buffer.log.open(region.address, log_bytes_for(region.size));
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
