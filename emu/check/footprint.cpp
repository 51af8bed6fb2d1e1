#include "emu/check/footprint.hpp"

#include <algorithm>
#include <utility>

namespace gcn::check {
namespace {

constexpr size_t kMaxPatternsPerSite = 32;
constexpr size_t kMaxPatterns = 8192;
constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15U;

bool is_one_run(emu::LaneMask lanes) {
  const emu::LaneMask run = lanes >> first_lane(lanes);
  return (run & (run + 1)) == 0;
}

/// Of lanes that begin at these sorted addresses. By line, and within one by bytes.
std::vector<Piece> pieces_of(std::span<const uint64_t> begins, unsigned width) {
  std::vector<std::pair<uint64_t, uint8_t>> bytes_by_dword;
  uint64_t done = 0;
  for (const uint64_t begin : begins) {
    for (done = std::max(done, begin); done < begin + width; ++done) {
      if (bytes_by_dword.empty() || bytes_by_dword.back().first != done / 4)
        bytes_by_dword.emplace_back(done / 4, 0);
      bytes_by_dword.back().second |= 1U << (done % 4);
    }
  }
  std::vector<Piece> pieces;
  const auto key_of = [](const Piece& piece) { return std::pair(piece.line, piece.bytes); };
  for (const auto& [dword, bytes] : bytes_by_dword) {
    const Piece added{dword / 64, 0, 0, bytes};
    auto place = std::ranges::lower_bound(pieces, key_of(added), {}, key_of);
    if (place == pieces.end() || key_of(*place) != key_of(added)) place = pieces.insert(place, added);
    place->dwords |= uint64_t{1} << (dword % 64);
  }
  return pieces;
}

}  // namespace

bool overlaps(const Piece& piece, uint64_t address, unsigned width) {
  if ((address + width - 1) / kLineBytes < piece.line || address / kLineBytes > piece.line) return false;
  for (unsigned byte = 0; byte < width; ++byte) {
    if (piece.holds(address + byte)) return true;
  }
  return false;
}

emu::LaneMask lanes_touching(const emu::Access& access, const Piece& piece, emu::LaneMask among) {
  emu::LaneMask lanes = 0;
  emu::for_each_lane(access.performed() & among, [&](unsigned lane) {
    if (overlaps(piece, access.address[lane], access.bytes)) lanes |= emu::lane_bit(lane);
  });
  return lanes;
}

inline void Footprints::add_range(uint64_t begin, uint64_t end, emu::LaneMask lanes) {
  while (begin < end) {
    const uint64_t line = begin / kLineBytes;
    const unsigned dword = begin / 4 % 64;
    if (begin % 4 != 0 || end - begin < 4) {
      const auto count = static_cast<unsigned>(std::min(4 - begin % 4, end - begin));
      pieces_[count_++] = {line, uint64_t{1} << dword, lanes,
                           static_cast<uint8_t>(emu::first_lanes(count) << (begin % 4))};
      begin += count;
    } else {
      const auto count = static_cast<unsigned>(std::min<uint64_t>(64 - dword, (end - begin) / 4));
      pieces_[count_++] = {line, emu::first_lanes(count) << dword, lanes, kWholeDword};
      begin += 4 * count;
    }
  }
}

// Lanes that meet in a line mostly share one piece.
template <class AddressOf>
[[gnu::noinline]] void Footprints::add_each_lane(emu::LaneMask lanes, uint8_t width, AddressOf address_of) {
  footprint_.lane_map = {0, LaneMap::kIrregular, width};
  uint64_t highest = 0;
  uint64_t address_bits = 0;
  emu::LaneMask wide = 0;
  size_t count = 0;
  for (; lanes != 0; lanes &= lanes - 1) {
    const uint64_t address = addresses_[first_lane(lanes)] = address_of(first_lane(lanes));
    const emu::LaneMask lane = lanes & -lanes;
    highest = std::max(highest, address);
    address_bits |= address;
    if (address % 4 + width > 4) {
      wide |= lane;
      continue;
    }
    const uint64_t line = address / kLineBytes;
    const auto bytes = static_cast<uint8_t>(((1U << width) - 1) << (address % 4));
    uint8_t& recent = recent_pieces_[(line + address % 4 * 32) % recent_pieces_.size()];
    // Without a branch, which could not be predicted.
    const bool is_known =
        (((pieces_[recent].line ^ line) | (pieces_[recent].bytes ^ bytes)) | (recent >= count ? 1 : 0)) == 0;
    pieces_[count] = {line, 0, 0, bytes};
    const size_t index = is_known ? recent : count;
    recent = static_cast<uint8_t>(index);
    count += !is_known;
    pieces_[index].dwords |= uint64_t{1} << (address / 4 % 64);
    pieces_[index].lanes |= lane;
  }
  count_ = count;
  emu::for_each_lane(wide, [&](unsigned lane) {
    add_range(address_of(lane), address_of(lane) + width, emu::lane_bit(lane));
  });
  footprint_.end = highest + width;
  footprint_.address_bits = address_bits;
  footprint_.addresses = addresses_.data();
}

inline void Footprints::add_shifted(uint16_t id, uint64_t first_address) {
  const Pattern& pattern = patterns_[id];
  const uint64_t lowest = first_address + pattern.span.lowest;
  const uint64_t first_line = lowest / kLineBytes;
  const unsigned shift = lowest / 4 % 64;
  size_t count = 0;
  for (const Piece& piece : pattern.pieces) {
    const uint64_t line = first_line + piece.line;
    const uint64_t low = piece.dwords << shift;
    const uint64_t high = piece.dwords >> 1 >> (63 - shift);
    if (count != 0 && pieces_[count - 1].line == line && pieces_[count - 1].bytes == piece.bytes) {
      pieces_[count - 1].dwords |= low;
    } else if (low != 0) {
      pieces_[count++] = {line, low, 0, piece.bytes};
    }
    if (high != 0) pieces_[count++] = {line + 1, high, 0, piece.bytes};
  }
  count_ = count;
  footprint_.lane_map = {first_address, id, pattern.width};
  footprint_.addresses = nullptr;
  footprint_.end = first_address + pattern.span.highest + pattern.width;
  footprint_.address_bits = first_address | pattern.span.bits;
}

inline bool Footprints::fits(const Pattern& pattern, const LaneAddresses& addresses) const {
  if (pattern.width != addresses.width || pattern.byte_in_dword != addresses.first % 4) return false;
  const uint32_t base = addresses.base();
  const unsigned last = last_lane(pattern.lanes);
  return pattern.lanes == 1 || ((*addresses.values)[last] - base == pattern.distances[last] &&
                                scans_.match(*addresses.values, base, pattern.lanes, pattern.distances));
}

[[gnu::noinline]] uint16_t Footprints::learn_pattern(const LaneAddresses& addresses) {
  const uint32_t base = addresses.base();
  Pattern pattern{addresses.lanes, addresses.width, static_cast<uint8_t>(addresses.first % 4),
                  scans_.span(*addresses.values, base, addresses.lanes)};
  uint64_t hash = pattern.lanes + pattern.width * uint64_t{4} + pattern.byte_in_dword;
  emu::for_each_lane(pattern.lanes, [&](unsigned lane) {
    pattern.distances[lane] = (*addresses.values)[lane] - base;
    hash = std::rotl(hash * kGoldenRatio, 32) + pattern.distances[lane];
  });
  if (const auto known = pattern_numbers_.find(hash); known != pattern_numbers_.end() &&
                                                      patterns_[known->second].lanes == pattern.lanes &&
                                                      fits(patterns_[known->second], addresses))
    return known->second;
  if (patterns_.size() == kMaxPatterns) return LaneMap::kIrregular;

  const uint64_t origin = (addresses.first + pattern.span.lowest) / 4 * 4;
  std::vector<uint64_t> begins;
  emu::for_each_lane(pattern.lanes, [&](unsigned lane) {
    begins.push_back(addresses.first + pattern.distance(lane) - origin);
  });
  std::ranges::sort(begins);
  pattern.keeps_lanes_apart = std::ranges::adjacent_find(begins, [&pattern](uint64_t one, uint64_t next) {
                                return next < one + pattern.width;
                              }) == begins.end();
  pattern.pieces = pieces_of(begins, pattern.width);
  patterns_.push_back(std::move(pattern));
  return pattern_numbers_[hash] = static_cast<uint16_t>(patterns_.size() - 1);
}

inline uint16_t Footprints::find_pattern(const LaneAddresses& addresses, KnownPatterns& known) {
  // A site whose addresses look random is tried again only now and then.
  constexpr uint32_t kMissesBeforeBackoff = 4;
  constexpr uint32_t kRetryInterval = 32;
  if (known.misses++ > kMissesBeforeBackoff && known.misses % kRetryInterval != 0) return LaneMap::kIrregular;
  std::vector<KnownPatterns::Id>& ids = known.ids;
  auto found = ids.begin();
  while (found != ids.end() &&
         (found->lanes != addresses.lanes || !fits(patterns_[found->number], addresses)))
    ++found;
  if (found == ids.end()) {
    const uint16_t number = ids.size() < kMaxPatternsPerSite ? learn_pattern(addresses) : LaneMap::kIrregular;
    if (number == LaneMap::kIrregular) return number;
    found = known.add({addresses.lanes, number});
  }
  if (found != ids.begin()) std::iter_swap(ids.begin(), found);
  known.misses = std::min(known.misses, kMissesBeforeBackoff) / 2;
  return ids.front().number;
}

uint16_t Footprints::find_pattern(const emu::Access& access, KnownPatterns& known) {
  const emu::LaneMask lanes = access.performed();
  const uint64_t first = access.address[first_lane(lanes)];
  emu::Lanes distances{};
  bool are_near = true;
  emu::for_each_lane(lanes, [&](unsigned lane) {
    distances[lane] = static_cast<uint32_t>(access.address[lane] - first);
    are_near &= first + static_cast<int32_t>(distances[lane]) == access.address[lane];
  });
  return are_near ? find_pattern({lanes, first, &distances, access.bytes}, known) : LaneMap::kIrregular;
}

void Footprints::arrange(const LaneAddresses& addresses, KnownPatterns& known, Arrangement& arrangement) {
  made_for_ = {};
  arrangement.pattern = find_pattern(addresses, known);
  if (arrangement.pattern != LaneMap::kIrregular) {
    arrangement.span = patterns_[arrangement.pattern].span;
  } else {
    arrangement.span = scans_.span(*addresses.values, addresses.base(), addresses.lanes);
  }
}

const Footprint& Footprints::of(const LaneAddresses& addresses, uint16_t pattern) {
  made_for_ = {};
  if (pattern != LaneMap::kIrregular) {
    add_shifted(pattern, addresses.first);
  } else {
    add_each_lane(addresses.lanes, addresses.width,
                  [first = addresses.first, base = addresses.base(), values = addresses.values](
                      unsigned lane) { return first + static_cast<int32_t>((*values)[lane] - base); });
  }
  footprint_.pieces = {pieces_.data(), count_};
  return footprint_;
}

[[gnu::noinline]] void Footprints::make(const LaneAddresses& addresses, const Arrangement& arrangement) {
  if (arrangement.pattern == LaneMap::kIrregular) return make_irregular(addresses, arrangement.span);
  add_shifted(arrangement.pattern, addresses.first);
  footprint_.pieces = {pieces_.data(), count_};
}

[[gnu::noinline]] void Footprints::make_irregular(const LaneAddresses& addresses, const LaneSpan& span) {
  constexpr uint64_t kFewLines = 5;
  const uint64_t first_line = (addresses.first + span.lowest) / kLineBytes;
  const uint64_t last_line = (addresses.first + span.highest) / kLineBytes;
  const uint64_t address_bits = addresses.first | span.bits;
  if (addresses.width != 4 || address_bits % 4 != 0 || last_line - first_line >= kFewLines) {
    of(addresses, LaneMap::kIrregular);
    return;
  }
  const uint32_t base = addresses.base() + static_cast<uint32_t>(first_line * kLineBytes - addresses.first);
  count_ = 0;
  if (first_line == last_line) {
    pieces_[count_++] = {first_line, scans_.dwords(*addresses.values, base, addresses.lanes), addresses.lanes,
                         kWholeDword};
  } else {
    std::array<uint64_t, kFewLines> dwords{};
    std::array<emu::LaneMask, kFewLines> lanes{};
    emu::for_each_lane(addresses.lanes, [&](unsigned lane) {
      const uint32_t offset = (*addresses.values)[lane] - base;
      dwords[offset / kLineBytes] |= uint64_t{1} << (offset % kLineBytes / 4);
      lanes[offset / kLineBytes] |= emu::lane_bit(lane);
    });
    for (size_t index = 0; index < kFewLines; ++index) {
      pieces_[count_] = {first_line + index, dwords[index], lanes[index], kWholeDword};
      count_ += dwords[index] != 0;
    }
  }
  footprint_ = {{pieces_.data(), count_},
                {0, LaneMap::kIrregular, 4},
                addresses.first + span.highest + 4,
                address_bits};
}

const Footprint& Footprints::of(const emu::Access& access, KnownPatterns& known) {
  const emu::LaneMask lanes = access.performed();
  const uint64_t first = access.address[first_lane(lanes)];
  made_for_ = {};
  count_ = 0;
  footprint_.address_bits = first;
  footprint_.addresses = nullptr;
  if (access.pattern == emu::AddressPattern::uniform) {
    footprint_.lane_map = {lanes, LaneMap::kUniform, access.bytes};
    footprint_.end = first + access.bytes;
    add_range(first, footprint_.end);
  } else if (access.pattern == emu::AddressPattern::consecutive && is_one_run(lanes)) {
    footprint_.lane_map = {first - uint64_t{first_lane(lanes)} * access.bytes, LaneMap::kConsecutive,
                           access.bytes};
    footprint_.end = access.address[last_lane(lanes)] + access.bytes;
    footprint_.address_bits |= access.bytes;
    add_range(first, footprint_.end);
  } else if (const uint16_t pattern = find_pattern(access, known); pattern != LaneMap::kIrregular) {
    add_shifted(pattern, first);
  } else {
    add_each_lane(lanes, access.bytes, [&access](unsigned lane) { return access.address[lane]; });
  }
  footprint_.pieces = {pieces_.data(), count_};
  return footprint_;
}

[[gnu::noinline]] bool Footprints::lanes_meet(uint16_t one, uint16_t other, int64_t shift) {
  constexpr unsigned kIndexBits = 10;
  if (meetings_.empty()) meetings_.resize(1 << kIndexBits);
  Meeting& known =
      meetings_[(shift ^ uint64_t{one} << 32 ^ uint64_t{other} << 48) * kGoldenRatio >> (64 - kIndexBits)];
  if (known.one == one && known.other == other && known.shift == shift) return known.meet;
  const Pattern& own = patterns_[one];
  const Pattern& moved = patterns_[other];
  bool meet = false;
  emu::for_each_lane(moved.lanes, [&](unsigned lane) {
    const int64_t begin = moved.distance(lane) + shift;
    if (meet || begin + moved.width <= own.span.lowest || begin >= int64_t{own.span.highest} + own.width)
      return;
    emu::for_each_lane(own.lanes & ~emu::lane_bit(lane), [&](unsigned another) {
      meet |= static_cast<uint64_t>(begin + moved.width - 1 - own.distance(another)) <
              moved.width + own.width - 1U;
    });
  });
  known = {shift, one, other, meet};
  return meet;
}

emu::LaneMask Footprints::lanes_in(const LaneMap& lane_map, const Piece& piece) const {
  if (lane_map.pattern == LaneMap::kIrregular || lane_map.pattern == LaneMap::kUniform) return lane_map.key;
  const Pattern* pattern = lane_map.pattern == LaneMap::kConsecutive ? nullptr : &patterns_[lane_map.pattern];
  emu::LaneMask lanes = 0;
  emu::for_each_lane(pattern != nullptr ? pattern->lanes : emu::kAllLanes, [&](unsigned lane) {
    const int64_t offset = pattern != nullptr ? pattern->distance(lane) : int64_t{lane} * lane_map.width;
    if (overlaps(piece, lane_map.key + offset, lane_map.width)) lanes |= emu::lane_bit(lane);
  });
  return lanes;
}

}  // namespace gcn::check
