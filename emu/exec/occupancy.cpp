#include "emu/exec/occupancy.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "emu/state/lanes.hpp"

namespace gcn::emu {
namespace {

constexpr uint32_t kBarriersPerUnit = 16;

ResourceLimit limit_of(Resource resource, uint32_t asked, uint32_t granule, uint32_t capacity) {
  const uint64_t rounded = (uint64_t{asked} + granule - 1) / granule * granule;
  const auto allocated = static_cast<uint32_t>(std::min<uint64_t>(rounded, UINT32_MAX));
  return {resource, asked, granule, allocated, capacity, allocated == 0 ? UINT32_MAX : capacity / allocated};
}

/// A register file limits the waves of one SIMD, and a workgroup's waves spread over all four.
ResourceLimit register_limit(Resource resource, uint32_t asked, uint32_t granule, uint32_t capacity,
                             uint32_t waves_per_group) {
  ResourceLimit limit = limit_of(resource, std::max(asked, 1U), granule, capacity);
  limit.workgroups = limit.workgroups * kSimdsPerUnit / waves_per_group;
  return limit;
}

ResourceLimit sgpr_limit(const isa::Target& target, uint32_t sgprs, uint32_t waves_per_group) {
  const uint32_t granule = target.has(isa::Feature::sgpr_init_bug) && sgprs <= 96 ? 96 : target.sgpr_granule;
  return register_limit(Resource::sgprs, sgprs, granule, target.sgprs_per_simd, waves_per_group);
}

}  // namespace

std::string_view name_of(Resource resource) {
  constexpr std::array<std::string_view, 5> kNames = {"waves", "workgroups", "vgprs", "sgprs", "lds"};
  return kNames[static_cast<size_t>(resource)];
}

Occupancy occupancy_of(const isa::Target& target, const GroupDemand& demand) {
  const uint32_t waves = (std::max(demand.items, 1U) - 1) / kWaveSize + 1;
  Occupancy occupancy{.waves_per_group = waves, .workgroups_per_unit = UINT32_MAX};
  occupancy.limits = {
      limit_of(Resource::waves, waves, 1, kSimdsPerUnit * target.waves_per_simd),
      limit_of(Resource::workgroups, waves > 1 ? 1 : 0, 1,
               kBarriersPerUnit),  // A lone wave needs no barrier.
      register_limit(Resource::vgprs, demand.vgprs, target.vgpr_granule, target.vgprs_per_simd, waves),
      sgpr_limit(target, demand.sgprs, waves),
      limit_of(Resource::lds, demand.lds_bytes, target.lds_granule, target.lds_per_unit),
  };
  for (const ResourceLimit& limit : occupancy.limits) {
    occupancy.workgroups_per_unit = std::min(occupancy.workgroups_per_unit, limit.workgroups);
  }
  return occupancy;
}

uint32_t default_max_group_lds(const isa::Target& target) { return target.driver_group_lds; }

uint32_t hardware_max_group_lds(const isa::Target& target) { return target.most_group_lds; }

std::optional<std::string> why_never_fits(const isa::Target& target, const GroupDemand& demand,
                                          uint32_t max_group_lds) {
  if (demand.items > kMaxGroupItems) {
    return fmt::format("a workgroup asks for {} work-items; the limit is {}", demand.items, kMaxGroupItems);
  }
  const uint32_t hardware_lds = hardware_max_group_lds(target);
  const uint32_t lds_limit = std::min(max_group_lds, hardware_lds);
  if (demand.lds_bytes > lds_limit) {
    const std::string way_out =
        demand.lds_bytes <= hardware_lds
            ? fmt::format(" (the hardware allows {0}: use --max-group-lds {0})", hardware_lds)
            : "";
    return fmt::format("a workgroup asks for {} bytes of LDS; the limit on {} is {}{}", demand.lds_bytes,
                       target.name, lds_limit, way_out);
  }
  const uint32_t most_sgprs = target.most_sgprs;
  if (demand.sgprs > most_sgprs) {
    return fmt::format("a wave asks for {} SGPRs; the limit is {}", demand.sgprs, most_sgprs);
  }
  const Occupancy occupancy = occupancy_of(target, demand);
  const ResourceLimit& vgprs = occupancy.limit(Resource::vgprs);
  if (vgprs.workgroups != 0) return std::nullopt;
  if (demand.vgprs > vgprs.capacity) {
    return fmt::format("a wave asks for {} VGPRs; the limit is {}", demand.vgprs, vgprs.capacity);
  }
  const uint32_t waves_per_simd = (occupancy.waves_per_group + kSimdsPerUnit - 1) / kSimdsPerUnit;
  return fmt::format(
      "a workgroup of {} waves asks for {} VGPRs per wave; the limit is {}, since {} of its waves share "
      "the {} VGPRs of one SIMD",
      occupancy.waves_per_group, demand.vgprs,
      vgprs.capacity / waves_per_simd / vgprs.granule * vgprs.granule, waves_per_simd, vgprs.capacity);
}

}  // namespace gcn::emu
