#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "isa/codec/target.hpp"

namespace gcn::emu {

inline constexpr uint32_t kSimdsPerUnit = 4;
inline constexpr uint32_t kMaxGroupItems = 1024;

/// What one workgroup asks of a compute unit, before any rounding.
struct GroupDemand {
  uint32_t items = 1;
  uint32_t vgprs = 1;
  /// With VCC and the other extras.
  uint32_t sgprs = 1;
  uint32_t lds_bytes = 0;
};

enum class Resource : uint8_t { waves, workgroups, vgprs, sgprs, lds };

/// As the report spells it.
std::string_view name_of(Resource resource);

/// How one resource limits the workgroups on a compute unit.
struct ResourceLimit {
  Resource resource = Resource::waves;
  uint32_t asked = 0;
  uint32_t granule = 1;
  /// Per wave for registers; per workgroup for the others.
  uint32_t allocated = 0;
  /// Per SIMD for registers; per compute unit for the others.
  uint32_t capacity = 0;
  /// How many fit by this limit alone; UINT32_MAX where the workgroup uses none of the resource.
  uint32_t workgroups = 0;
};

struct Occupancy {
  uint32_t waves_per_group = 0;
  uint32_t workgroups_per_unit = 0;
  std::array<ResourceLimit, 5> limits;

  const ResourceLimit& limit(Resource resource) const { return limits[static_cast<size_t>(resource)]; }
  uint32_t waves_per_unit() const { return waves_per_group * workgroups_per_unit; }
  bool is_limited_by(Resource resource) const { return limit(resource).workgroups == workgroups_per_unit; }
};

/// The dispatcher's rule.
Occupancy occupancy_of(const isa::Target& target, const GroupDemand& demand);

/// The LDS per workgroup that the chip's OpenCL driver allowed, and the most that its hardware does.
uint32_t default_max_group_lds(const isa::Target& target);
uint32_t hardware_max_group_lds(const isa::Target& target);

/// Why such a workgroup can never run: the resource, the amount asked for and the limit. Empty if it can.
std::optional<std::string> why_never_fits(const isa::Target& target, const GroupDemand& demand,
                                          uint32_t max_group_lds);

}  // namespace gcn::emu
