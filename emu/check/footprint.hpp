// The bytes that a wave-wide access touches, as a few bit masks, so that checks need no loop over lanes.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "emu/check/lane_scans.hpp"
#include "emu/semantics/memory/access.hpp"

namespace gcn::check {

/// A line of memory is 64 dwords.
inline constexpr unsigned kLineBytes = 256;
inline constexpr uint8_t kWholeDword = 0xf;

/// The same bytes of some dwords of one line.
struct Piece {
  uint64_t line;
  uint64_t dwords;
  /// The lanes that it belongs to, if the access is irregular.
  emu::LaneMask lanes;
  uint8_t bytes;

  Piece with(uint64_t other_dwords) const { return {line, other_dwords, lanes, bytes}; }
  uint64_t first_byte() const {
    return line * kLineBytes + 4 * std::countr_zero(dwords) + std::countr_zero(bytes);
  }
  bool holds(uint64_t address) const {
    return address / kLineBytes == line &&
           ((dwords >> (address / 4 % 64)) & (bytes >> (address % 4)) & 1) != 0;
  }
};

/// Enough to tell later which lanes touched a byte.
struct LaneMap {
  /// The values of `pattern` that are no index of a learnt one. With these two, `key` is a lane mask.
  static constexpr uint16_t kIrregular = 0xffff;
  static constexpr uint16_t kUniform = 0xfffe;
  /// With this one, `key` is the address that lane 0 has or would have.
  static constexpr uint16_t kConsecutive = 0xfffd;

  /// For a learnt pattern, the address of the first lane.
  uint64_t key = 0;
  uint16_t pattern = kIrregular;
  uint8_t width = 0;
};

struct Footprint {
  std::span<const Piece> pieces;
  LaneMap lane_map;
  /// One past the highest byte.
  uint64_t end = 0;
  /// Its trailing zeros give the alignment that all lanes have.
  uint64_t address_bits = 0;
  /// By lane, if it is irregular and was made lane by lane. Else null.
  const uint64_t* addresses = nullptr;

  /// The lowest byte.
  uint64_t begin() const {
    uint64_t lowest = end;
    for (const Piece& piece : pieces) lowest = std::min(lowest, piece.first_byte());
    return lowest;
  }
};

/// The addresses of an access, as the first active lane's and a register of 32-bit offsets: see `of_lane`.
struct LaneAddresses {
  emu::LaneMask lanes = 0;
  uint64_t first = 0;
  const emu::Lanes* values = nullptr;
  uint8_t width = 0;

  uint32_t base() const { return (*values)[first_lane(lanes)]; }
  uint64_t of_lane(unsigned lane) const { return first + static_cast<int32_t>((*values)[lane] - base()); }
};

/// How the lanes of an access lie around the first.
struct Arrangement {
  LaneSpan span;
  /// The index of a learnt pattern, or LaneMap::kIrregular.
  uint16_t pattern = LaneMap::kIrregular;
  /// These two are those of a learnt pattern: see Footprints::Pattern.
  bool keeps_lanes_apart = false;
  std::span<const Piece> pieces;
};

/// Moves the pieces of a pattern so that its lowest address is `lowest`. Calls visit(piece) for each, while
/// that gives true.
template <class Visit>
bool all_shifted(std::span<const Piece> pieces, uint64_t lowest, Visit visit) {
  const unsigned shift = lowest / 4 % 64;
  for (const Piece& piece : pieces) {
    const uint64_t line = lowest / kLineBytes + piece.line;
    const uint64_t low = piece.dwords << shift;
    const uint64_t high = piece.dwords >> 1 >> (63 - shift);
    if (low != 0 && !visit(Piece{line, low, 0, piece.bytes})) return false;
    if (high != 0 && !visit(Piece{line + 1, high, 0, piece.bytes})) return false;
  }
  return true;
}

/// The patterns that one site has shown.
struct KnownPatterns {
  struct Id {
    /// A copy of the pattern's, which rules out most candidates without a cache miss.
    emu::LaneMask lanes;
    uint16_t number;
  };

  [[gnu::noinline]] std::vector<Id>::iterator add(const Id& id) { return ids.insert(ids.end(), id); }

  /// The latest first.
  std::vector<Id> ids;
  /// How many recent accesses have fitted none of them.
  uint32_t misses = 0;
};

/// Most sites repeat one arrangement of addresses from a moving start. This learns such patterns once, and
/// afterwards only shifts their masks.
class Footprints {
 public:
  /// Lets other footprints be made while one is in use, and puts that one back.
  class Restorer {
   public:
    explicit Restorer(Footprints& footprints)
        : footprints_(footprints),
          kept_(footprints.footprint_),
          pieces_(kept_.pieces.begin(), kept_.pieces.end()),
          addresses_(footprints.addresses_) {}
    Restorer(const Restorer&) = delete;
    Restorer& operator=(const Restorer&) = delete;
    ~Restorer() {
      std::copy(pieces_.begin(), pieces_.end(), footprints_.pieces_.begin());
      footprints_.addresses_ = addresses_;
      footprints_.footprint_ = kept_;
      footprints_.made_for_ = {};
    }

   private:
    Footprints& footprints_;
    Footprint kept_;
    std::vector<Piece> pieces_;
    std::array<uint64_t, emu::kWaveSize> addresses_;
  };

  explicit Footprints(const LaneScans& scans) : scans_(scans) {}

  /// Of the lanes that touch memory, which must be some. It is valid until the next call.
  const Footprint& of(const emu::Access& access, KnownPatterns& known);

  /// The result is an out parameter, since returning it in registers stalls the host's store forwarding.
  void arrange(const LaneAddresses& addresses, KnownPatterns& known, Arrangement& arrangement);
  /// For a learnt pattern, only `first` and `width` need be set.
  const Footprint& of(const LaneAddresses& addresses, uint16_t pattern);

  /// The same, and quicker where irregular lanes lie close together, or it was the last to be asked for.
  const Footprint& of(const LaneAddresses& addresses, const Arrangement& arrangement) {
    if (made_for_ != &addresses) make(addresses, arrangement);
    made_for_ = &addresses;
    return footprint_;
  }
  /// For when LaneAddresses that it may have been given have changed.
  void forget_latest() { made_for_ = nullptr; }

  /// For learnt patterns: whether a lane of `one` shares a byte with a different lane of `other`, if the
  /// first lane of that is `shift` bytes further on.
  bool lanes_meet(uint16_t one, uint16_t other, int64_t shift);
  /// Whether no two lanes of a learnt pattern share a byte.
  bool keeps_lanes_apart(uint16_t pattern) const { return patterns_[pattern].keeps_lanes_apart; }
  /// Calls visit(piece) for those of `of(addresses, pattern)`, but may split them.
  template <class Visit>
  void for_each_piece(const LaneAddresses& addresses, uint16_t pattern, Visit visit) {
    if (pattern == LaneMap::kIrregular) {
      std::ranges::for_each(of(addresses, pattern).pieces, visit);
    } else {
      all_shifted(patterns_[pattern].pieces, addresses.first + span_of(pattern).lowest,
                  [&](const Piece& piece) {
                    visit(piece);
                    return true;
                  });
    }
  }
  const LaneSpan& span_of(uint16_t pattern) const { return patterns_[pattern].span; }
  /// Sets `lanes` and `values` to those of a learnt pattern. They are valid until another is learnt.
  void give_lanes(uint16_t pattern, LaneAddresses& addresses) const {
    addresses.lanes = patterns_[pattern].lanes;
    addresses.values = &patterns_[pattern].distances;
  }

  /// The lanes of an earlier access that touched `piece`.
  emu::LaneMask lanes_in(const LaneMap& lane_map, const Piece& piece) const;

 private:
  struct Pattern {
    emu::LaneMask lanes;
    uint8_t width;
    uint8_t byte_in_dword;
    LaneSpan span;
    /// Counted from the dword that holds the lowest address.
    std::vector<Piece> pieces;
    /// Of each lane's address from the first lane's.
    emu::Lanes distances;
    bool keeps_lanes_apart = false;

    int32_t distance(unsigned lane) const { return static_cast<int32_t>(distances[lane]); }
  };

  /// An answer of lanes_meet.
  struct Meeting {
    int64_t shift = 0;
    uint16_t one = LaneMap::kIrregular;
    uint16_t other = 0;
    bool meet = false;
  };

  /// A lane's 16 bytes lie in at most five dwords, and a shift can cut each piece in two.
  static constexpr size_t kMaxPieces = emu::kWaveSize * 5 * 2;

  void add_range(uint64_t begin, uint64_t end, emu::LaneMask lanes = 0);
  template <class AddressOf>
  void add_each_lane(emu::LaneMask lanes, uint8_t width, AddressOf address_of);
  void add_shifted(uint16_t id, uint64_t first_address);
  bool fits(const Pattern& pattern, const LaneAddresses& addresses) const;
  /// LaneMap::kIrregular if there is none.
  uint16_t find_pattern(const LaneAddresses& addresses, KnownPatterns& known);
  uint16_t find_pattern(const emu::Access& access, KnownPatterns& known);
  /// LaneMap::kIrregular if there is no room for it.
  uint16_t learn_pattern(LaneAddresses addresses);
  void make(const LaneAddresses& addresses, const Arrangement& arrangement);
  void make_irregular(LaneAddresses addresses, const LaneSpan& span);

  const LaneScans& scans_;
  std::vector<Pattern> patterns_;
  /// By a hash, so that sites share their patterns.
  std::unordered_map<uint64_t, uint16_t> pattern_numbers_;
  std::vector<Meeting> meetings_;
  const LaneAddresses* made_for_ = nullptr;
  std::array<Piece, kMaxPieces> pieces_{};
  std::array<uint64_t, emu::kWaveSize> addresses_{};
  size_t count_ = 0;
  /// By the low bits of a line: a piece that may be of that line.
  std::array<uint8_t, 128> recent_pieces_{};
  Footprint footprint_;
};

/// Whether [address, address + width) has a byte in the piece.
bool overlaps(const Piece& piece, uint64_t address, unsigned width);

/// The lanes, of `among`, in which the access has a byte in the piece.
emu::LaneMask lanes_touching(const emu::Access& access, const Piece& piece,
                             emu::LaneMask among = emu::kAllLanes);

/// Visits the piece's bytes as runs: visit(address, count).
template <class Visit>
void for_each_run(const Piece& piece, Visit visit) {
  for (uint64_t dwords = piece.dwords; dwords != 0;) {
    const int first = std::countr_zero(dwords);
    const uint64_t address = piece.line * kLineBytes + 4 * first;
    const int count = piece.bytes == kWholeDword ? std::countr_one(dwords >> first) : 1;
    dwords &= ~(emu::first_lanes(count) << first);
    if (piece.bytes == kWholeDword) {
      visit(address, uint64_t{4} * count);
    } else {
      emu::for_each_lane(piece.bytes, [&](unsigned byte) { visit(address + byte, uint64_t{1}); });
    }
  }
}

}  // namespace gcn::check
