#include "emu/check/races/access_log.hpp"

namespace gcn::check {

void AccessLog::open(uint64_t begin, size_t used_lines, size_t most_bytes) {
  if (has_stores_) claims_.clear(used_lines);
  if (has_byte_claims_) byte_claims_.clear(used_lines);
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

[[gnu::noinline]] void AccessLog::mark_bytes(emu::AccessKind kind, Piece piece) {
  has_byte_claims_ = true;
  ByteClaim& line = byte_claims_[piece.line - begin_ / kLineBytes];
  emu::for_each_lane(piece.bytes, [&](unsigned byte) {
    (kind == emu::AccessKind::store ? line.stored : line.loaded)[byte] |= piece.dwords;
  });
}

[[gnu::noinline]] std::pair<uint64_t, uint64_t> AccessLog::claims_on_bytes(Piece piece) {
  const ByteClaim& line = byte_claims_[piece.line - begin_ / kLineBytes];
  std::pair<uint64_t, uint64_t> claims;
  emu::for_each_lane(piece.bytes, [&](unsigned byte) {
    claims.first |= line.loaded[byte];
    claims.second |= line.stored[byte];
  });
  return claims;
}

// A store over a store is never listed, since its record depends on whether it changes the value.
inline bool AccessLog::is_free(Time time, emu::AccessKind kind, const Piece& piece, const Claim& line) {
  auto [loaded, stored] = has_byte_claims_ ? claims_on_bytes(piece) : std::pair<uint64_t, uint64_t>();
  loaded |= line.loaded;
  stored |= line.stored;
  const bool stores = kind == emu::AccessKind::store;
  const uint64_t opposed = line.wave_time == time ? 0 : stores ? loaded : stored;
  return ((opposed | (stores ? stored : 0)) & piece.dwords) == 0;
}

inline void AccessLog::mark(Time time, emu::AccessKind kind, const Piece& piece, Claim& line) {
  if (piece.bytes == kWholeDword) {
    (kind == emu::AccessKind::store ? line.stored : line.loaded) |= piece.dwords;
  } else {
    mark_bytes(kind, piece);
  }
  line.wave_time = line.wave_time == 0 || line.wave_time == time ? time : kMany;
}

[[gnu::noinline, gnu::flatten]] void AccessLog::claim_loads(Footprints& footprints) {
  replay([&](const LoggedAccess& load, const LaneAddresses& addresses) {
    footprints.for_each_piece(addresses, load.pattern, [&](const Piece& piece) {
      mark(load.time, emu::AccessKind::load, piece, claim_on(piece));
    });
  });
}

void AccessLog::add_to(emu::Territory& territory, Footprints& footprints) {
  if (!has_stores_) {
    return replay([&](const LoggedAccess& access, const LaneAddresses& addresses) {
      footprints.for_each_piece(addresses, access.pattern, [&](const Piece& piece) {
        territory.add(piece.line, access.kind, piece.dwords, piece.bytes);
      });
    });
  }
  const auto add = [&](uint64_t line, uint64_t loaded, uint64_t stored, uint8_t bytes) {
    if (loaded != 0) territory.add(begin_ / kLineBytes + line, emu::AccessKind::load, loaded, bytes);
    if (stored != 0) territory.add(begin_ / kLineBytes + line, emu::AccessKind::store, stored, bytes);
  };
  claims_.for_each(
      [&](uint64_t line, const Claim& claim) { add(line, claim.loaded, claim.stored, kWholeDword); });
  byte_claims_.for_each([&](uint64_t line, const ByteClaim& claim) {
    for (size_t byte = 0; byte < claim.loaded.size(); ++byte)
      add(line, claim.loaded[byte], claim.stored[byte], 1U << byte);
  });
}

bool AccessLog::annex_claims(AccessLog& other) {
  has_byte_claims_ |= other.has_byte_claims_;
  uint64_t shared = 0;
  const auto compare = [&shared](const Claim& ours, const Claim& theirs) {
    shared |= (theirs.stored & (ours.loaded | ours.stored)) | (theirs.loaded & ours.stored);
  };
  const auto on_byte = [](const Claim& whole, const ByteClaim& bytes, size_t byte) {
    return Claim{whole.loaded | bytes.loaded[byte], whole.stored | bytes.stored[byte]};
  };
  claims_.take_in(other.claims_, [&](size_t line, Claim& ours, const Claim& theirs) {
    if (theirs.wave_time == 0) return;
    compare(ours, theirs);
    for (size_t byte = 0; byte < 4 && has_byte_claims_ && ours.wave_time != 0; ++byte)
      compare(on_byte(ours, byte_claims_[line], byte), on_byte(theirs, other.byte_claims_[line], byte));
    ours = {ours.loaded | theirs.loaded, ours.stored | theirs.stored, kMany};
  });
  byte_claims_.take_in(other.byte_claims_, [](size_t /*line*/, ByteClaim& ours, const ByteClaim& theirs) {
    for (size_t byte = 0; byte < 4; ++byte) {
      ours.loaded[byte] |= theirs.loaded[byte];
      ours.stored[byte] |= theirs.stored[byte];
    }
  });
  return shared == 0;
}

// Where it fails, the log is about to close, so it does no harm if some of the pieces have been marked.
bool AccessLog::claim(Time time, emu::AccessKind kind, const LaneAddresses& addresses,
                      const Arrangement& arrangement, Footprints& footprints) {
  if (!has_stores_ && accesses_.size() != 0) claim_loads(footprints);
  has_stores_ = true;
  if (arrangement.pattern == LaneMap::kIrregular)
    return claim_irregular(time, kind, footprints.of(addresses, arrangement));
  return all_shifted(arrangement.pieces, addresses.first + arrangement.span.lowest, [&](const Piece& piece) {
    Claim& line = claim_on(piece);
    if (!is_free(time, kind, piece, line)) return false;
    mark(time, kind, piece, line);
    return true;
  });
}

// Its pieces may share bytes, and must not be held against each other.
[[gnu::noinline]] bool AccessLog::claim_irregular(Time time, emu::AccessKind kind,
                                                  const Footprint& footprint) {
  for (const Piece& piece : footprint.pieces) {
    if (!is_free(time, kind, piece, claim_on(piece))) return false;
  }
  for (const Piece& piece : footprint.pieces) mark(time, kind, piece, claim_on(piece));
  return true;
}

}  // namespace gcn::check
