#include "emu/profile/occupancy_analysis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "emu/profile/text_table.hpp"
#include "emu/state/data_share.hpp"
#include "emu/state/lanes.hpp"
#include "isa/object/code_object.hpp"

namespace gcn::profile {
namespace {

using emu::Resource;

/// Null for wave slots and barriers, which follow from the size of the workgroup.
uint32_t* amount_in(emu::GroupDemand& demand, Resource resource) {
  switch (resource) {
    case Resource::vgprs: return &demand.vgprs;
    case Resource::sgprs: return &demand.sgprs;
    case Resource::lds: return &demand.lds_bytes;
    default: return nullptr;
  }
}

std::string describe_saving(Resource resource, uint32_t amount) {
  if (resource == Resource::lds) return counted(amount, "byte") + " less LDS";
  return fmt::format("{} fewer {}{}", amount, resource == Resource::vgprs ? "VGPR" : "SGPR",
                     amount == 1 ? "" : "s");
}

std::string describe_gain(uint32_t before, uint32_t after) {
  constexpr std::array<std::string_view, 9> kOrdinals{"a second",  "a third", "a fourth",
                                                      "a fifth",   "a sixth", "a seventh",
                                                      "an eighth", "a ninth", "a tenth"};
  if (after == before + 1 && before - 1 < kOrdinals.size())
    return fmt::format("{} workgroup", kOrdinals[before - 1]);
  return fmt::format("{} workgroups instead of {}", after, before);
}

std::vector<std::string> row_of(const emu::ResourceLimit& limit, bool binds) {
  const bool in_registers = limit.resource == Resource::vgprs || limit.resource == Resource::sgprs;
  return {title_of(limit.resource),
          fmt::format("{} per {}", limit.asked, in_registers ? "wave" : "workgroup"),
          fmt::to_string(limit.granule),
          fmt::to_string(limit.allocated),
          fmt::format("{} per {}", limit.capacity, in_registers ? "SIMD" : "CU"),
          limit.workgroups == UINT32_MAX ? "any" : fmt::to_string(limit.workgroups),
          binds ? "<- binds" : ""};
}

}  // namespace

OccupancyAnalysis::OccupancyAnalysis(const isa::Target& target, const emu::GroupDemand& demand,
                                     uint32_t max_group_lds)
    : target_(target),
      demand_(demand),
      max_group_lds_(max_group_lds),
      occupancy_(emu::occupancy_of(target, demand)),
      refusal_(emu::why_never_fits(target, demand, max_group_lds)) {
  if (!refusal_) return;
  // A workgroup can be too large for a limit that it does not share with others.
  const auto forbid = [&](Resource resource) {
    occupancy_.limits[static_cast<size_t>(resource)].workgroups = 0;
  };
  if (demand.items > emu::kMaxGroupItems) forbid(Resource::waves);
  if (emu::why_never_fits(target, {.lds_bytes = demand.lds_bytes}, max_group_lds)) forbid(Resource::lds);
  if (emu::why_never_fits(target, {.sgprs = demand.sgprs}, max_group_lds)) forbid(Resource::sgprs);
  occupancy_.workgroups_per_unit = 0;
}

std::vector<Resource> OccupancyAnalysis::binding() const {
  std::vector<Resource> resources;
  for (const emu::ResourceLimit& limit : occupancy_.limits) {
    if (occupancy_.is_limited_by(limit.resource)) resources.push_back(limit.resource);
  }
  return resources;
}

uint32_t OccupancyAnalysis::idle_lanes() const {
  return occupancy_.waves_per_group * emu::kWaveSize - demand_.items;
}

uint32_t OccupancyAnalysis::free_lds() const {
  if (refusal_) return 0;
  const uint32_t granule = target_.lds_granule;
  const uint32_t share = target_.lds_per_unit / occupancy_.workgroups_per_unit / granule * granule;
  return std::min(share, max_group_lds_) - demand_.lds_bytes;
}

OccupancyAnalysis OccupancyAnalysis::with_more_lds(uint32_t bytes) const {
  emu::GroupDemand demand = demand_;
  demand.lds_bytes += bytes;
  return with(demand);
}

std::string OccupancyAnalysis::step_by_using_less() const {
  const uint32_t now = occupancy_.workgroups_per_unit;
  emu::GroupDemand smaller = demand_;
  std::vector<std::string> savings;
  for (const Resource resource : binding()) {
    uint32_t* const amount = amount_in(smaller, resource);
    if (amount == nullptr) return {};
    const uint32_t before = *amount;
    while (*amount > 0 && emu::occupancy_of(target_, smaller).limit(resource).workgroups == now) --*amount;
    savings.push_back(describe_saving(resource, before - *amount));
  }
  const uint32_t then = emu::occupancy_of(target_, smaller).workgroups_per_unit;
  if (then == now) return {};
  return fmt::format("{} {} {}.", listed(savings), savings.size() == 1 ? "fits" : "together fit",
                     describe_gain(now, then));
}

std::string OccupancyAnalysis::step_by_group_size() const {
  std::optional<OccupancyAnalysis> best;
  const auto distance = [&](const OccupancyAnalysis& other) {
    return std::abs(int64_t{other.demand_.items} - demand_.items);
  };
  emu::GroupDemand resized = demand_;
  for (resized.items = emu::kWaveSize; resized.items <= emu::kMaxGroupItems;
       resized.items += emu::kWaveSize) {
    const OccupancyAnalysis other = with(resized);
    const bool gains = other.occupancy_.waves_per_unit() > occupancy_.waves_per_unit();
    if (gains && (!best || distance(other) < distance(*best))) best = other;
  }
  if (!best) return {};
  return fmt::format("Workgroups of {} work-items{} fit {} waves instead of {}.", best->demand_.items,
                     demand_.lds_bytes != 0 ? ", with the same LDS each," : "",
                     best->occupancy_.waves_per_unit(), occupancy_.waves_per_unit());
}

std::string OccupancyAnalysis::next_step() const {
  if (refusal_) return {};
  const std::string step = step_by_using_less();
  return step.empty() ? step_by_group_size() : step;
}

emu::GroupDemand demand_of(const isa::Target& target, const isa::Kernel& kernel, uint32_t items,
                           uint32_t lds_bytes) {
  const auto exact = [](uint32_t stated, uint32_t allocated, uint32_t block) {
    return stated <= allocated && allocated - stated < block ? stated : allocated;
  };
  emu::GroupDemand demand{items, kernel.descriptor.vgpr_count(target), kernel.descriptor.sgpr_count(),
                          lds_bytes};
  if (kernel.metadata) {
    demand.vgprs = exact(kernel.metadata->vgpr_count, demand.vgprs, target.vgpr_granule);
    demand.sgprs = exact(kernel.metadata->sgpr_count, demand.sgprs, 8);
  }
  return demand;
}

std::string title_of(Resource resource) {
  constexpr std::array kTitles{"wave slots", "workgroup slots", "VGPRs", "SGPRs", "LDS"};
  return kTitles[static_cast<size_t>(resource)];
}

std::string headline_of(const OccupancyAnalysis& analysis) {
  std::vector<std::string> titles;
  for (const Resource resource : analysis.binding()) titles.push_back(title_of(resource));
  const emu::Occupancy& occupancy = analysis.occupancy();
  return fmt::format("{} of {} waves per CU ({}), limited by {}", occupancy.waves_per_unit(),
                     analysis.wave_slots(), counted(occupancy.workgroups_per_unit, "workgroup"),
                     listed(titles));
}

std::string describe(const OccupancyAnalysis& analysis) {
  const emu::Occupancy& occupancy = analysis.occupancy();
  TextTable table({"<limit", "asked", "granule", "allocated", "available", "workgroups", "<"});
  for (const emu::ResourceLimit& limit : occupancy.limits)
    table.add(row_of(limit, occupancy.is_limited_by(limit.resource)));
  std::string text = fmt::format("Occupancy: {}\n{}", headline_of(analysis), table.render("  "));
  if (analysis.refusal()) return text;

  if (const uint32_t idle = analysis.idle_lanes(); idle != 0) {
    const uint32_t lanes = occupancy.waves_per_group * emu::kWaveSize;
    text += fmt::format("  A workgroup of {} takes {}, so {} of its {} lanes ({:.0f}%) are wasted.\n",
                        counted(analysis.demand().items, "work-item"),
                        counted(occupancy.waves_per_group, "wave"), idle, lanes, 100.0 * idle / lanes);
  }
  if (const std::string step = analysis.next_step(); !step.empty()) text += "  " + step + "\n";
  if (analysis.free_lds() != 0) {
    text +=
        fmt::format("  A workgroup can use {} more LDS at no cost.\n", counted(analysis.free_lds(), "byte"));
  } else if (const OccupancyAnalysis more = analysis.with_more_lds(1); !more.refusal()) {
    text += fmt::format("  Any more LDS leaves {} per CU.\n",
                        counted(more.occupancy().workgroups_per_unit, "workgroup"));
  }
  return text;
}

}  // namespace gcn::profile
