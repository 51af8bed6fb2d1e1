// Tiled kernels read LDS many times in a row from a few address registers. One test for each register then
// stands for those of all its loads, which need only be listed.
#pragma once

#include <vector>

#include "emu/check/fast/plain_access.hpp"
#include "emu/check/races/races.hpp"
#include "emu/check/undefined/shadow.hpp"
#include "emu/compile/facts.hpp"

namespace gcn::check {

/// The accesses of one stretch.
class LoadBatch {
 public:
  struct Load {
    const PlainAccess& plain;
    SiteId site;
    KnownShapes& shapes;
    const emu::AlignmentPromise* promise;
  };
  struct Setting {
    const emu::Wave& wave;
    const LaneScans& scans;
    Footprints& footprints;
    ShadowMemory& lds;
    uint32_t lds_bytes;
    GroupRaces& races;
  };

  void add(const Load& load);
  /// Whether all are loads of LDS, and more than their registers.
  bool is_worthwhile() const { return is_possible_ && parts_.size() > registers_.size(); }

  /// False, with nothing changed, unless all are in range, aligned, defined and free of races so far.
  /// The wave must have an active lane.
  bool take(const Setting& setting);

 private:
  /// The loads whose lanes lie as those of the first do.
  struct Register {
    const PlainAccess* first;
    KnownShapes* shapes;
    /// From the first load to the lowest, and to the highest.
    int32_t lowest = 0;
    int32_t highest = 0;
    /// Those that a promise of the source wants clear.
    uint32_t promised_bits = 0;

    /// While they are taken.
    LaneAddresses addresses;
    Arrangement arrangement;
  };
  struct Part {
    uint32_t of_register;
    int32_t distance;
    SiteId site;
  };

  static bool is_ordinary(Register& loads, const Setting& setting);

  bool is_possible_ = true;
  std::vector<Register> registers_;
  std::vector<Part> parts_;
};

}  // namespace gcn::check
