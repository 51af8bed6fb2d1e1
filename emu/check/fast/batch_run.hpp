#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "emu/check/site_facts.hpp"

namespace gcn::check {

/// Where the loads of a LoadBatch have gone, one time. The race checks keep this, and mostly come to a
/// barrier before they need the single loads.
struct BatchRun {
  static constexpr size_t kMostBases = 6;

  /// A read2 counts as two.
  struct Load {
    uint32_t base;
    int32_t distance;
    SiteId site;
    uint8_t width;
    bool is_volatile;
  };
  struct Base {
    uint32_t first;
    uint16_t pattern;
  };

  /// The LDS address of its first lane.
  uint32_t first_of(const Load& load) const { return bases[load.base].first + load.distance; }
  uint16_t pattern_of(const Load& load) const { return bases[load.base].pattern; }

  std::span<const Load> loads;
  std::array<Base, kMostBases> bases{};
};

}  // namespace gcn::check
