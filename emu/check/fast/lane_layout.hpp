#pragma once

#include "emu/check/fast/plain_access.hpp"

namespace gcn::check {

/// How the lanes of one instruction lie. Where its address is strided, that follows from EXEC alone, and
/// needs no look at the lanes until EXEC changes.
class LaneLayout {
 public:
  const Arrangement& arrangement() const { return arrangement_; }

  void arrange(const AddressSource& source, const LaneAddresses& addresses, KnownPatterns& known,
               Footprints& footprints) {
    if (addresses.lanes == arranged_lanes_ && addresses.first % 4 == byte_in_dword_) return;
    footprints.arrange(addresses, known, arrangement_);
    measured_lanes_ = source.distances != nullptr ? addresses.lanes : 0;
    arranged_lanes_ = arrangement_.pattern != LaneMap::kIrregular ? measured_lanes_ : 0;
    byte_in_dword_ = addresses.first % 4;
  }

  /// Finds only the span, which saves learning a pattern. Where that is unchanged, it may leave a pattern
  /// that is not right.
  void measure(const AddressSource& source, const LaneAddresses& addresses, const LaneScans& scans) {
    if (addresses.lanes == measured_lanes_) return;
    arrangement_.span = scans.span(*addresses.values, addresses.base(), addresses.lanes);
    measured_lanes_ = source.distances != nullptr ? addresses.lanes : 0;
    arrangement_.pattern = LaneMap::kIrregular;
    arranged_lanes_ = 0;
  }

  /// For lanes that are known to lie alike.
  void copy(const LaneLayout& other) {
    arrangement_ = other.arrangement_;
    arranged_lanes_ = measured_lanes_ = 0;
  }

 private:
  Arrangement arrangement_;
  emu::LaneMask arranged_lanes_ = 0;
  emu::LaneMask measured_lanes_ = 0;
  uint64_t byte_in_dword_ = 0;
};

}  // namespace gcn::check
