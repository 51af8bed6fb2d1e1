// What the dispatcher's rule means for one kind of workgroup, and what would change it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "emu/exec/occupancy.hpp"
#include "isa/codec/target.hpp"

namespace gcn::isa {
struct Kernel;
}

namespace gcn::profile {

class OccupancyAnalysis {
 public:
  OccupancyAnalysis(const isa::Target& target, const emu::GroupDemand& demand, uint32_t max_group_lds);

  const isa::Target& target() const { return target_; }
  const emu::GroupDemand& demand() const { return demand_; }
  uint32_t max_group_lds() const { return max_group_lds_; }
  const emu::Occupancy& occupancy() const { return occupancy_; }

  /// Why no such workgroup can run. The counts are then 0.
  const std::optional<std::string>& refusal() const { return refusal_; }
  std::vector<emu::Resource> binding() const;
  uint32_t wave_slots() const { return occupancy_.limit(emu::Resource::waves).capacity; }
  /// The lanes without a work-item in the last wave of each workgroup.
  uint32_t idle_lanes() const;
  /// The LDS that a workgroup can add without costing the unit a workgroup.
  uint32_t free_lds() const;

  /// The smallest change that fits another workgroup, as a sentence. Empty if nothing does.
  std::string next_step() const;

  OccupancyAnalysis with(const emu::GroupDemand& demand) const { return {target_, demand, max_group_lds_}; }
  OccupancyAnalysis with_more_lds(uint32_t bytes) const;

 private:
  std::string step_by_using_less() const;
  std::string step_by_group_size() const;

  isa::Target target_;
  emu::GroupDemand demand_;
  uint32_t max_group_lds_;
  emu::Occupancy occupancy_;
  std::optional<std::string> refusal_;
};

/// A descriptor holds register counts that are already rounded. The metadata has the exact ones.
emu::GroupDemand demand_of(const isa::Target& target, const isa::Kernel& kernel, uint32_t items,
                           uint32_t lds_bytes);

/// Such as "wave slots" and "VGPRs".
std::string title_of(emu::Resource resource);
/// Such as "8 of 40 waves per CU (4 workgroups), limited by LDS".
std::string headline_of(const OccupancyAnalysis& analysis);
/// The headline, each limit with its rounding, and what to change.
std::string describe(const OccupancyAnalysis& analysis);

}  // namespace gcn::profile
