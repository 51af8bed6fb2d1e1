// The bytes that a wave-wide access touches, as a few bit masks, so that checks need no loop over lanes.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "emu/semantics/memory/access.hpp"

namespace gcn::check {

/// A line of memory is 64 dwords.
inline constexpr unsigned kLineBytes = 256;
inline constexpr uint8_t kWholeDword = 0xf;

/// The same bytes of some dwords of one line.
struct Piece {
  uint64_t line;
  uint64_t dwords;
  uint8_t bytes;
  /// The lane that it belongs to, if the access is irregular.
  uint8_t lane;

  bool holds(uint64_t address) const {
    return address / kLineBytes == line &&
           ((dwords >> (address / 4 % 64)) & (bytes >> (address % 4)) & 1) != 0;
  }
};

/// Enough to tell later which lanes touched a byte.
struct Spread {
  /// `key` is a lane mask for these two.
  static constexpr uint16_t kIrregular = 0xffff;
  static constexpr uint16_t kUniform = 0xfffe;
  /// `key` is the address that lane 0 has or would have.
  static constexpr uint16_t kConsecutive = 0xfffd;

  /// For a learnt shape, the address of the first lane.
  uint64_t key = 0;
  uint16_t shape = kIrregular;
  uint8_t width = 0;
};

struct Footprint {
  std::span<const Piece> pieces;
  Spread spread;
  /// One past the highest byte.
  uint64_t end = 0;
};

/// The shapes that one site has shown, the latest first.
using KnownShapes = std::vector<uint16_t>;

/// Most sites repeat one arrangement of addresses from a moving start. This learns such shapes once, and
/// afterwards only shifts their masks.
class Footprints {
 public:
  /// Of the lanes that touch memory, which must be some. It is valid until the next call.
  const Footprint& of(const emu::Access& access, KnownShapes& known);

  /// The lanes of an earlier access that touched `piece`.
  emu::LaneMask lanes_in(const Spread& spread, const Piece& piece) const;

 private:
  struct Shape {
    emu::LaneMask lanes;
    uint8_t width;
    uint8_t byte_in_dword;
    /// From the address of the first lane.
    uint64_t lowest;
    uint64_t end;
    /// Counted from the dword that holds the lowest address.
    std::vector<Piece> pieces;
    std::array<uint64_t, emu::kWaveSize> offsets;
    /// All ones for `lanes`.
    std::array<uint64_t, emu::kWaveSize> active;

    bool fits(const emu::Access& access, emu::LaneMask performed) const;
  };

  /// A lane's 16 bytes lie in at most five dwords, and a shift can cut each piece in two.
  static constexpr size_t kMaxPieces = emu::kWaveSize * 5 * 2;

  void add(uint64_t line, uint64_t dwords, uint8_t bytes, unsigned lane = 0);
  void add_range(uint64_t begin, uint64_t end, unsigned lane = 0);
  void add_each_lane(const emu::Access& access, emu::LaneMask lanes);
  void add_shifted(const Shape& shape, uint64_t first_address);
  bool find_shape(const emu::Access& access, emu::LaneMask lanes, KnownShapes& known);
  void learn_shape(const emu::Access& access, emu::LaneMask lanes);

  std::vector<Shape> shapes_;
  std::array<Piece, kMaxPieces> pieces_;
  size_t count_ = 0;
  Footprint footprint_;
};

/// Whether [address, address + width) has a byte in the piece.
bool overlaps(const Piece& piece, uint64_t address, unsigned width);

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
