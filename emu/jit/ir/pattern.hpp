// Tables with a number for each lane. Most addresses are one scalar base plus such a table of distances.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "emu/state/lanes.hpp"

namespace gcn::emu::jit {

inline constexpr unsigned kQuadLanes = 4;
inline constexpr unsigned kOctetLanes = 8;
inline constexpr unsigned kRowLanes = 16;

struct Pattern {
  Lanes lanes;
  /// Taken as signed numbers.
  int32_t lowest = 0;
  int32_t highest = 0;
  /// Those that are set in any lane.
  uint32_t bits = 0;
  /// It `repeats_every` octet and every row, so that one chunk of any host is like the next.
  bool has_like_chunks = false;
  /// If it `steps_by` anything in each octet.
  std::optional<int32_t> stride_in_octets{};

  int32_t operator[](unsigned lane) const { return static_cast<int32_t>(lanes[lane]); }
  uint32_t span() const { return static_cast<uint32_t>(highest) - static_cast<uint32_t>(lowest); }
  /// Whether the distances from the first lane are the same in all aligned groups of `size` lanes, a power of
  /// two.
  bool repeats_every(unsigned size) const;
  /// Whether, within such groups, each lane is `stride` past the one before.
  bool steps_by(int32_t stride, unsigned size) const;
  /// Whether no two of the first `count` lanes are less than `distance` from each other.
  bool are_apart(uint32_t distance, unsigned count) const;
  /// For one of lane numbers: whether each lane has one of its own octet.
  bool stays_in_octets() const;
};

/// Gives equal patterns one address, at which compiled code finds them for as long as this lives.
class Patterns {
 public:
  const Pattern& of(const Lanes& lanes);
  template <class ValueOf>
  const Pattern& make(ValueOf value_of) {
    Lanes lanes;
    for (unsigned lane = 0; lane < kWaveSize; ++lane) lanes[lane] = static_cast<uint32_t>(value_of(lane));
    return of(lanes);
  }
  const Pattern& stepping_by(uint32_t stride) {
    return make([stride](unsigned lane) { return lane * stride; });
  }

  /// Entry n, up to `span() + 1`, has the lanes that are less than n above the lowest, or just n above it.
  const LaneMask* masks_of(const Pattern& pattern, bool of_all_below);

 private:
  std::deque<Pattern> all_;
  std::unordered_multimap<uint64_t, const Pattern*> by_hash_;
  std::map<std::pair<const Pattern*, bool>, std::vector<LaneMask>> masks_;
};

}  // namespace gcn::emu::jit
