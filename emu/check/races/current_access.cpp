#include "emu/check/races/current_access.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emu/check/names.hpp"

namespace gcn::check {

const std::byte* memory_at(const emu::Launch& launch, const emu::Running& now, emu::Space space,
                           uint64_t address) {
  if (space == emu::Space::lds) return &now.lds[address];
  if (space == emu::Space::gds) return &launch.device().gds().contents.bytes[address];
  return launch.device().memory().region_at(address)->host(address);
}

std::string_view role_in_race(emu::AccessKind earlier) {
  if (earlier == emu::AccessKind::atomic) return "the atomic that it races with";
  return earlier == emu::AccessKind::load ? "the load that it races with" : "the store that it races with";
}

std::string describe_race(const emu::Launch& launch, emu::Space space, uint64_t address,
                          emu::AccessKind later, emu::AccessKind earlier) {
  return fmt::format("{} at {} races with {} {}", noun_for(later), describe_address(launch, space, address),
                     earlier == emu::AccessKind::atomic ? "an" : "a", noun_for(earlier));
}

void CurrentAccess::introduce(emu::AccessKind kind, const Footprint& footprint) {
  const Epoch& epoch = wave_.epochs[access_.space];
  describe(footprint,
           Record{.time = epoch.now, .who = wave_.id, .site = point_.blamed.site.number, .kind = kind},
           access_.space, group_.began, epoch.since_barrier);
}

uint64_t CurrentAccess::changed_dwords(const Piece& piece) {
  if (!changes_) find_changes();
  if (changes_->every_dword && piece.bytes == kWholeDword) return piece.dwords;
  const bool irregular = record.pattern == LaneMap::kIrregular;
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

void CurrentAccess::find_changes() {
  Changes& changes = changes_.emplace();
  changes.every_dword = access_.bytes % 4 == 0;
  emu::for_each_lane(access_.performed(), [&](unsigned lane) {
    const std::byte* old = memory_at(common_.launch, point_.now, access_.space, access_.address[lane]);
    unsigned bytes = 0;
    for (unsigned byte = 0; byte < access_.bytes; ++byte) {
      bytes |= unsigned{old[byte] != std::byte{access_.stored_byte(lane, byte)}} << byte;
      if (byte % 4 == 3) changes.every_dword &= (bytes >> (byte - 3)) != 0 && access_.address[lane] % 4 == 0;
    }
    changes.bytes[lane] = static_cast<uint16_t>(bytes);
    if (bytes != 0) changes.lanes |= emu::lane_bit(lane);
  });
}

void CurrentAccess::races_with(const Record& earlier, const Piece& piece) {
  const Race race{
      lanes_touching(access_, piece, record.pattern == LaneMap::kIrregular ? piece.lanes : emu::kAllLanes),
      earlier, piece};
  const auto known = std::ranges::lower_bound(races_, earlier.site, {},
                                              [](const Race& other) { return other.earlier.site; });
  if (known == races_.end() || known->earlier.site != earlier.site) {
    races_.insert(known, race);
    return;
  }
  const emu::LaneMask lanes = known->lanes | race.lanes;
  if (piece.first_byte() < known->piece.first_byte()) *known = race;
  known->lanes = lanes;
}

void CurrentAccess::report_races(bool lacks_fence) const {
  for (const Race& race : races_) {
    const Record& earlier = race.earlier;
    const emu::Place other{common_.reporter.pc_of(earlier.site),
                           common_.launch.dispatch().group_id(earlier.who.group), earlier.who.wave,
                           common_.footprints.lanes_in(earlier.lane_map(), race.piece)};
    common_.reporter.report(
        {race_kind_of(access_.space), point_.place(race.lanes), other, role_in_race(earlier.kind)},
        [&] { return message(race, other, lacks_fence); });
  }
}

std::string CurrentAccess::message(const Race& race, const emu::Place& other, bool lacks_fence) const {
  const std::string what =
      describe_race(common_.launch, access_.space, race.piece.first_byte(), record.kind, race.earlier.kind);
  if (race.earlier.who.group != wave_.id.group) {
    return fmt::format("{} by workgroup ({}); only atomics or another launch can order workgroups", what,
                       fmt::join(other.workgroup, ","));
  }
  return fmt::format("{} by wave {} of the same workgroup; {}", what, other.wave,
                     lacks_fence
                         ? fmt::format("only a barrier with {} orders them", fence_flag_of(access_.space))
                         : "put a barrier between them");
}

}  // namespace gcn::check
