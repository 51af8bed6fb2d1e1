// Patterns: arrangements of the lanes' addresses that recur, so that their footprints need only be shifted.
#include <algorithm>
#include <utility>

#include "emu/check/footprint.hpp"

namespace gcn::check {
namespace {

constexpr size_t kMaxPatternsPerSite = 32;
constexpr size_t kMaxPatterns = 8192;
constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15U;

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

inline bool Footprints::fits(const Pattern& pattern, const LaneAddresses& addresses) const {
  if (pattern.width != addresses.width || pattern.byte_in_dword != addresses.first % 4) return false;
  const uint32_t base = addresses.base();
  const unsigned last = last_lane(pattern.lanes);
  return pattern.lanes == 1 || ((*addresses.values)[last] - base == pattern.distances[last] &&
                                scans_.match(*addresses.values, base, pattern.lanes, pattern.distances));
}

[[gnu::noinline]] uint16_t Footprints::learn_pattern(LaneAddresses addresses) {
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

[[gnu::noinline]] void Footprints::arrange(const LaneAddresses& addresses, KnownPatterns& known,
                                           Arrangement& arrangement) {
  const uint16_t id = find_pattern(addresses, known);
  if (id == LaneMap::kIrregular) {
    arrangement = {scans_.span(*addresses.values, addresses.base(), addresses.lanes)};
  } else {
    const Pattern& pattern = patterns_[id];
    arrangement = {pattern.span, id, pattern.keeps_lanes_apart, pattern.pieces};
  }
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
