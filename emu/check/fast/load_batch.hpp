// Tiled kernels read LDS many times in a row from a few address registers. One test for each such base then
// stands for those of all its loads.
#pragma once

#include <span>
#include <vector>

#include "emu/check/check.hpp"
#include "emu/check/fast/batch_run.hpp"
#include "emu/check/fast/lane_layout.hpp"

namespace gcn::check {

/// The accesses of one block.
class LoadBatch {
 public:
  /// The loads that take their lanes' addresses from one register.
  struct Base {
    /// The first of them, from which distances count.
    SitePlan* plan;
    AddressSource source;
    int32_t lowest = 0;
    int32_t highest = 0;
    /// The address bits that the source's types want clear.
    uint32_t promised_bits = 0;

    /// Set by `locate`.
    LaneAddresses addresses;
    LaneSpan span;
    LaneLayout layout;

    /// Of all lanes of the load at `distance`.
    uint64_t begin(int32_t distance) const { return addresses.first + span.lowest + distance; }
    uint64_t end(int32_t distance) const {
      return addresses.first + span.highest + distance + addresses.width;
    }
    /// Of all lanes of all its loads.
    uint64_t begin() const { return begin(lowest); }
    uint64_t end() const { return end(highest); }
  };
  void add(SitePlan& plan, const AddressSource& source);
  /// Whether all are loads from LDS that suit a batch, and there are more of them than bases.
  bool is_worthwhile() const { return is_possible_ && loads_.size() > bases_.size(); }

  /// False unless all have regular lanes, none of which the hardware will round or drop. The wave must have
  /// an active lane.
  bool locate(const emu::Wave& wave, Common& common);

  std::span<const Base> bases() const { return bases_; }
  std::span<const BatchRun::Load> loads() const { return loads_; }
  /// Set by `locate`.
  const BatchRun& run() const { return run_; }

 private:
  bool is_possible_ = true;
  std::vector<Base> bases_;
  std::vector<BatchRun::Load> loads_;
  BatchRun run_;
};

}  // namespace gcn::check
