#pragma once

#include "emu/check/fast/plain_access.hpp"

namespace gcn::check {

/// How the lanes of one instruction lie. Where its address is strided, that follows from EXEC alone, and
/// needs no look at the lanes until EXEC changes.
class LaneLayout {
 public:
  const Arrangement& arrange(const AddressSource& source, const LaneAddresses& addresses,
                             KnownPatterns& known, Footprints& footprints) {
    if (addresses.lanes == arranged_lanes_ && addresses.first % 4 == byte_in_dword_) return arrangement_;
    footprints.arrange(addresses, known, arrangement_);
    const bool will_recur = source.distances != nullptr && arrangement_.pattern != LaneMap::kIrregular;
    arranged_lanes_ = will_recur ? addresses.lanes : 0;
    byte_in_dword_ = addresses.first % 4;
    return arrangement_;
  }

  /// With no pattern, which saves learning one.
  const Arrangement& measure(const AddressSource& source, const LaneAddresses& addresses,
                             const LaneScans& scans) {
    if (addresses.lanes == measured_lanes_) return measure_;
    measure_.span = scans.span(*addresses.values, addresses.base(), addresses.lanes);
    measured_lanes_ = source.distances != nullptr ? addresses.lanes : 0;
    return measure_;
  }

 private:
  Arrangement arrangement_;
  Arrangement measure_;
  emu::LaneMask arranged_lanes_ = 0;
  emu::LaneMask measured_lanes_ = 0;
  uint64_t byte_in_dword_ = 0;
};

}  // namespace gcn::check
