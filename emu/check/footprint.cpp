#include "emu/check/footprint.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace gcn::check {
namespace {

constexpr size_t kMaxPatternsPerSite = 32;
constexpr size_t kMaxPatterns = 8192;

bool is_one_run(emu::LaneMask lanes) {
  const emu::LaneMask run = lanes >> first_lane(lanes);
  return (run & (run + 1)) == 0;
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
void Footprints::add_each_lane(emu::LaneMask lanes, uint8_t width, AddressOf address_of) {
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

void Footprints::learn_pattern(const LaneAddresses& addresses) {
  const uint32_t base = addresses.base();
  Pattern& pattern = patterns_.emplace_back(Pattern{addresses.lanes, addresses.width,
                                                    static_cast<uint8_t>(addresses.first % 4),
                                                    scans_.span(*addresses.values, base, addresses.lanes)});
  const uint64_t origin = (addresses.first + pattern.span.lowest) / 4 * 4;
  std::map<uint64_t, uint8_t> bytes_by_dword;
  emu::for_each_lane(pattern.lanes, [&](unsigned lane) {
    pattern.distances[lane] = (*addresses.values)[lane] - base;
    const uint64_t begin = addresses.first + pattern.distance(lane) - origin;
    for (uint64_t byte = begin; byte < begin + pattern.width; ++byte)
      bytes_by_dword[byte / 4] |= 1U << (byte % 4);
  });
  std::map<std::pair<uint64_t, uint8_t>, uint64_t> dwords_by_piece;
  for (const auto& [dword, bytes] : bytes_by_dword)
    dwords_by_piece[{dword / 64, bytes}] |= uint64_t{1} << (dword % 64);
  for (const auto& [key, dwords] : dwords_by_piece)
    pattern.pieces.push_back({key.first, dwords, 0, key.second});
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
    if (ids.size() == kMaxPatternsPerSite || patterns_.size() == kMaxPatterns) return LaneMap::kIrregular;
    found = ids.insert(ids.end(), {addresses.lanes, static_cast<uint16_t>(patterns_.size())});
    learn_pattern(addresses);
  }
  std::iter_swap(ids.begin(), found);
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
  arrangement.pattern = find_pattern(addresses, known);
  if (arrangement.pattern != LaneMap::kIrregular) {
    arrangement.span = patterns_[arrangement.pattern].span;
  } else {
    arrangement.span = scans_.span(*addresses.values, addresses.base(), addresses.lanes);
  }
}

const Footprint& Footprints::of(const LaneAddresses& addresses, uint16_t pattern) {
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

const Footprint& Footprints::of(const LaneAddresses& addresses, const Arrangement& arrangement) {
  constexpr uint64_t kFewLines = 5;
  const LaneSpan& span = arrangement.span;
  const uint64_t first_line = (addresses.first + span.lowest) / kLineBytes;
  const uint64_t last_line = (addresses.first + span.highest) / kLineBytes;
  const uint64_t address_bits = addresses.first | span.bits;
  if (arrangement.pattern != LaneMap::kIrregular || addresses.width != 4 || address_bits % 4 != 0 ||
      last_line - first_line >= kFewLines) {
    return of(addresses, arrangement.pattern);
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
  return footprint_;
}

const Footprint& Footprints::of(const emu::Access& access, KnownPatterns& known) {
  const emu::LaneMask lanes = access.performed();
  const uint64_t first = access.address[first_lane(lanes)];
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

bool Footprints::lanes_meet(uint16_t pattern, int32_t shift) {
  Pattern& known = patterns_[pattern];
  for (const auto& [asked, answer] : known.meetings) {
    if (asked == shift) return answer;
  }
  bool meet = false;
  emu::for_each_lane(known.lanes, [&](unsigned lane) {
    emu::for_each_lane(known.lanes & ~emu::lane_bit(lane), [&](unsigned other) {
      meet |= std::abs(int64_t{known.distance(other)} + shift - known.distance(lane)) < known.width;
    });
  });
  return known.meetings.emplace_back(shift, meet).second;
}

bool Footprints::keep_lanes_apart(uint16_t one, uint16_t other) {
  return one != LaneMap::kIrregular && other != LaneMap::kIrregular &&
         patterns_[one].lanes == patterns_[other].lanes &&
         patterns_[one].distances == patterns_[other].distances && !lanes_meet(one, 0);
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
