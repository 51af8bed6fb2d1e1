// The logs and histories that the race check keeps of LDS and of each buffer.
#include <algorithm>

#include "emu/check/races/races.hpp"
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

}  // namespace

void RaceCheck::forget_lds(GroupRaces& races) {
  races.lds_log.open(0, races.lds_lines.size(), kMostLdsLogBytes);
  if (!races.used_lines.empty()) forget_lds_history(races);
}

[[gnu::noinline]] void RaceCheck::forget_lds_history(GroupRaces& races) {
  for (const uint32_t line : races.used_lines) races.lds_lines[line] = {};
  races.used_lines.clear();
  races.lds_history.clear();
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
    if (buffer.latest_kind != incoming.record.kind) buffer.settled.forget();
    buffer.latest_kind = incoming.record.kind;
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

RaceCheck::BufferHistory& RaceCheck::history_of(const emu::Region& region) {
  return buffers_.of(region, [&](BufferHistory& buffer) {
    all_buffers_.push_back(&buffer);
    buffer.address = region.address;
    buffer.is_only_read = common_.buffers.of(region).is_input;
    buffer.first_line = region.address / kLineBytes;
    // A log has offsets of 32 bits, and must own its first line.
    if (region.address % kLineBytes == 0 && region.size <= UINT32_MAX)
      buffer.log.open(region.address, 0, log_bytes_for(common_.is_member ? region.size / 4 : region.size));
  });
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
