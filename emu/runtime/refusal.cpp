#include "emu/runtime/refusal.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emu/runtime/launch.hpp"

namespace gcn::emu {
namespace {

/// A wave's share is counted in a 13-bit field of KiB.
constexpr uint32_t kMaxPrivateBytes = 8191 * 1024 / kWaveSize;
constexpr double kMaxGridItems = 0x1p62;

double volume_of(const Dim3& size) { return static_cast<double>(size[0]) * size[1] * size[2]; }
std::string shape_text(const Dim3& size) { return fmt::format("{}", fmt::join(size, ",")); }

std::optional<std::string> why_shape_is_impossible(const LaunchShape& shape) {
  if (volume_of(shape.global) == 0 || volume_of(shape.local) == 0) return "a size of the launch is 0";
  if (volume_of(shape.local) > kMaxGroupItems) {
    return fmt::format("a workgroup asks for {} work-items; the limit is {}", volume_of(shape.local),
                       kMaxGroupItems);
  }
  if (volume_of(shape.global) > kMaxGridItems) {
    return fmt::format("the grid asks for {} work-items; the limit is 2^62", volume_of(shape.global));
  }
  return std::nullopt;
}

/// The compiler has counted on these.
std::optional<std::string> why_shape_breaks_a_promise(const LaunchShape& shape,
                                                      const isa::KernelMetadata& kernel, bool is_hip) {
  if (kernel.reqd_workgroup_size && *kernel.reqd_workgroup_size != shape.local) {
    return fmt::format("the workgroup is {}, but the kernel requires {}", shape_text(shape.local),
                       shape_text(*kernel.reqd_workgroup_size));
  }
  if (kernel.max_flat_workgroup_size != 0 && volume_of(shape.local) > kernel.max_flat_workgroup_size) {
    const std::string cure = is_hip
                                 ? fmt::format("in HIP, use __launch_bounds__({})", volume_of(shape.local))
                                 : fmt::format("in OpenCL C, use __attribute__((reqd_work_group_size({})))",
                                               shape_text(shape.local));
    return fmt::format(
        "a workgroup asks for {} work-items; the limit that the kernel was built for is {} "
        "(.max_flat_workgroup_size; {})",
        volume_of(shape.local), kernel.max_flat_workgroup_size, cure);
  }
  if (kernel.uniform_work_group_size && !shape.is_uniform()) {
    return fmt::format(
        "the grid of {} is no multiple of the workgroup of {}, as the kernel was built to expect",
        shape_text(shape.global), shape_text(shape.local));
  }
  return std::nullopt;
}

std::string lds_breakdown(const Launch& launch) {
  std::vector<std::string> parts;
  const uint32_t fixed = launch.kernel().descriptor.get(isa::kd::kGroupSegmentFixedSize);
  if (fixed != 0) parts.push_back(fmt::format("{} of the kernel's own", fixed));
  if (launch.shape().dynamic_lds != 0)
    parts.push_back(fmt::format("{} from --lds", launch.shape().dynamic_lds));
  for (const PlacedArgument& placed : launch.arguments()) {
    if (placed.argument.kind != Argument::Kind::local) continue;
    parts.push_back(fmt::format("{} for {}", placed.argument.local_bytes, placed.label));
  }
  return parts.size() < 2 ? "" : fmt::format("; they are {}", fmt::join(parts, ", "));
}

std::optional<std::string> why_grid_cannot_cooperate(const Dispatch& dispatch) {
  const uint32_t per_unit = occupancy_of(dispatch.target, dispatch.demand()).workgroups_per_unit;
  const uint64_t resident = uint64_t{per_unit} * dispatch.compute_units;
  if (dispatch.total_groups() <= resident) return std::nullopt;
  return fmt::format(
      "a cooperative launch needs all of its {} workgroups to be resident at once, but only {} can be: {} on "
      "each of {} compute units",
      dispatch.total_groups(), resident, per_unit, dispatch.compute_units);
}

}  // namespace

std::optional<std::string> why_refused(const Launch& launch, uint64_t lds_bytes) {
  if (auto why = why_shape_is_impossible(launch.shape())) return why;
  const Dispatch& dispatch = launch.dispatch();
  const uint32_t lds_limit = launch.device().max_group_lds();
  if (lds_bytes > UINT32_MAX) {
    return fmt::format("a workgroup asks for {} bytes of LDS; the limit is {}", lds_bytes, lds_limit);
  }
  if (auto why = why_never_fits(dispatch.target, dispatch.demand(), lds_limit)) {
    return lds_bytes > lds_limit ? *why + lds_breakdown(launch) : *why;
  }
  const uint32_t private_bytes = launch.kernel().descriptor.get(isa::kd::kPrivateSegmentFixedSize);
  if (private_bytes > kMaxPrivateBytes) {
    return fmt::format("a work-item asks for {} bytes of scratch; the limit is {}", private_bytes,
                       kMaxPrivateBytes);
  }
  if (auto why = launch.shape().is_cooperative ? why_grid_cannot_cooperate(dispatch) : std::nullopt)
    return why;
  if (!launch.kernel().metadata) return std::nullopt;
  return why_shape_breaks_a_promise(launch.shape(), *launch.kernel().metadata,
                                    is_hip_kernel(launch.kernel()));
}

}  // namespace gcn::emu
