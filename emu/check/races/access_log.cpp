#include "emu/check/races/access_log.hpp"

namespace gcn::check {

void AccessLog::open(uint64_t begin, size_t most_bytes) {
  if (has_stores_) claims_.clear();
  if (has_byte_claims_) byte_claims_.clear();
  accesses_.clear();
  irregular_.clear();
  batches_.clear();
  is_open_ = true;
  has_stores_ = has_atomics_ = has_byte_claims_ = false;
  begin_ = begin;
  bytes_left_ = static_cast<int64_t>(most_bytes);
}

[[gnu::noinline]] void AccessLog::keep_lanes(LaneAddresses addresses) {
  IrregularLanes& kept = irregular_.add();
  kept.values = *addresses.values;
  kept.lanes = addresses.lanes;
  // Beside stores they count for more, since a history of as many scattered accesses may soon be made too.
  // A table that is only read never needs one.
  constexpr size_t kWeightBesideStores = 4;
  bytes_left_ -= (has_stores_ ? kWeightBesideStores : 1) * sizeof kept;
}

[[gnu::noinline]] void AccessLog::mark_bytes(emu::AccessKind kind, const Piece& piece) {
  has_byte_claims_ = true;
  ByteClaim& line = byte_claims_[piece.line - begin_ / kLineBytes];
  emu::for_each_lane(piece.bytes, [&](unsigned byte) {
    (kind == emu::AccessKind::store ? line.stored : line.loaded)[byte] |= piece.dwords;
  });
}

[[gnu::noinline]] AccessLog::Claim AccessLog::with_bytes(Claim claim, const Piece& piece) {
  const ByteClaim& line = byte_claims_[piece.line - begin_ / kLineBytes];
  emu::for_each_lane(piece.bytes, [&](unsigned byte) {
    claim.loaded |= line.loaded[byte];
    claim.stored |= line.stored[byte];
  });
  return claim;
}

inline void AccessLog::mark(Time time, emu::AccessKind kind, const Footprint& footprint) {
  for (const Piece& piece : footprint.pieces) {
    Claim& line = claim_on(piece);
    if (piece.bytes == kWholeDword) {
      (kind == emu::AccessKind::store ? line.stored : line.loaded) |= piece.dwords;
    } else {
      mark_bytes(kind, piece);
    }
    line.wave_time = line.wave_time == 0 || line.wave_time == time ? time : kMany;
  }
}

[[gnu::noinline]] void AccessLog::claim_loads(Footprints& footprints) {
  replay(footprints, [this](const LoggedAccess& load, const Footprint& footprint) {
    mark(load.time, load.kind, footprint);
  });
}

void AccessLog::add_to(emu::Territory& territory, Footprints& footprints) {
  if (!has_stores_) {
    return replay(footprints, [&territory](const LoggedAccess& access, const Footprint& footprint) {
      for (const Piece& piece : footprint.pieces) territory.add(piece.line, access.kind, piece.dwords);
    });
  }
  const auto add = [&](uint64_t line, uint64_t loaded, uint64_t stored) {
    if (loaded != 0) territory.add(begin_ / kLineBytes + line, emu::AccessKind::load, loaded);
    if (stored != 0) territory.add(begin_ / kLineBytes + line, emu::AccessKind::store, stored);
  };
  claims_.for_each([&](uint64_t line, const Claim& claim) { add(line, claim.loaded, claim.stored); });
  byte_claims_.for_each([&](uint64_t line, const ByteClaim& claim) {
    for (size_t byte = 0; byte < claim.loaded.size(); ++byte)
      add(line, claim.loaded[byte], claim.stored[byte]);
  });
}

// A store over a store is never listed, since its record depends on whether it changes the value.
bool AccessLog::claim(Time time, emu::AccessKind kind, const LaneAddresses& addresses,
                      const Arrangement& arrangement, Footprints& footprints) {
  if (!has_stores_ && accesses_.size() != 0) claim_loads(footprints);
  has_stores_ = true;
  const Footprint& footprint = footprints.of(addresses, arrangement);
  const bool stores = kind == emu::AccessKind::store;
  for (const Piece& piece : footprint.pieces) {
    const Claim line = has_byte_claims_ ? with_bytes(claim_on(piece), piece) : claim_on(piece);
    const uint64_t opposed = line.wave_time == time ? 0 : stores ? line.loaded : line.stored;
    if (((opposed | (stores ? line.stored : 0)) & piece.dwords) != 0) return false;
  }
  mark(time, kind, footprint);
  return true;
}

}  // namespace gcn::check
