// From a launch's parameters to what the host layer runs.
#include <fmt/format.h>

#include <algorithm>

#include "emu/hip/device.hpp"
#include "emu/hip/module.hpp"
#include "emu/hip/operation.hpp"
#include "isa/support/error.hpp"

namespace gcn::hip {
namespace {

emu::LaunchShape shape_for(const KernelParameters& parameters, std::optional<Size3> items) {
  const auto& [block, extra, function, grid, arguments, dynamic_lds] = parameters;
  emu::LaunchShape shape{.dimensions = 3, .local = {block.x, block.y, block.z}, .dynamic_lds = dynamic_lds};
  const emu::Dim3 counts{grid.x, grid.y, grid.z};
  const emu::Dim3 given_items = items ? emu::Dim3{items->x, items->y, items->z} : emu::Dim3{};
  for (size_t axis = 0; axis < 3; ++axis) {
    const uint64_t threads = items ? given_items[axis] : uint64_t{counts[axis]} * shape.local[axis];
    require(threads > 0 && threads <= UINT32_MAX && shape.local[axis] > 0, Status::InvalidConfiguration,
            "along each axis a grid has from 1 to {} threads; along {} it has {}, in blocks of {}",
            UINT32_MAX, "xyz"[axis], threads, shape.local[axis]);
    shape.global[axis] = static_cast<uint32_t>(threads);
  }
  return shape;
}

/// `extra` is a list of keys and values, which gives all arguments as one block.
std::span<const std::byte> argument_block_in(void** extra) {
  constexpr uintptr_t kPointerKey = 1;
  constexpr uintptr_t kSizeKey = 2;
  constexpr uintptr_t kEndKey = 3;
  const auto key = [&](size_t index) { return reinterpret_cast<uintptr_t>(extra[index]); };
  require(key(0) == kPointerKey && key(2) == kSizeKey && key(4) == kEndKey, Status::InvalidValue,
          "'extra' must be HIP_LAUNCH_PARAM_BUFFER_POINTER, a pointer, HIP_LAUNCH_PARAM_BUFFER_SIZE, a "
          "pointer, and HIP_LAUNCH_PARAM_END");
  return {static_cast<const std::byte*>(extra[1]),
          given(static_cast<const size_t*>(extra[3]), "the size of the arguments")};
}

// Pointers too are passed as their values: HIP lets a kernel reach all of an allocation from any pointer into
// it.
std::vector<emu::Argument> arguments_for(const isa::Kernel& kernel, const KernelParameters& parameters) {
  require(parameters.arguments == nullptr || parameters.extra == nullptr, Status::InvalidValue,
          "the arguments are given both as a list and in 'extra'");
  const std::span<const std::byte> block =
      parameters.extra != nullptr ? argument_block_in(parameters.extra) : std::span<const std::byte>();
  std::vector<emu::Argument> arguments;
  for (size_t index = 0; kernel.metadata && index < kernel.metadata->args.size(); ++index) {
    const isa::ArgumentMetadata& parameter = kernel.metadata->args[index];
    if (parameter.is_hidden()) continue;
    const bool is_in_block = uint64_t{parameter.offset} + parameter.size <= block.size();
    const void* const value = parameters.arguments != nullptr ? parameters.arguments[arguments.size()]
                              : is_in_block                   ? &block[parameter.offset]
                                                              : nullptr;
    require(value != nullptr, Status::InvalidValue, "argument {} of the kernel is not given",
            arguments.size());
    arguments.push_back(emu::Argument::of_value({static_cast<const std::byte*>(value), parameter.size}));
  }
  const bool is_undeclared = arguments.empty() && (!kernel.metadata || kernel.metadata->language.empty());
  if (is_undeclared && !block.empty()) arguments.push_back(emu::Argument::of_value(block));
  return arguments;
}

Status status_of_refusal(const host::LaunchRequest& request) {
  const emu::LaunchShape& shape = request.shape;
  const double threads = static_cast<double>(shape.local[0]) * shape.local[1] * shape.local[2];
  const uint64_t lds =
      uint64_t{request.kernel->descriptor.get(isa::kd::kGroupSegmentFixedSize)} + shape.dynamic_lds;
  const uint32_t bound = request.kernel->metadata ? request.kernel->metadata->max_flat_workgroup_size : 0;
  if (threads > emu::kMaxGroupItems) return Status::InvalidConfiguration;
  if (lds > device().max_group_lds())
    return shape.is_cooperative ? Status::CooperativeLaunchTooLarge : Status::InvalidValue;
  if (bound != 0 && threads > bound) return Status::LaunchFailure;
  if (!shape.is_uniform()) return Status::InvalidValue;
  return shape.is_cooperative ? Status::CooperativeLaunchTooLarge : Status::LaunchOutOfResources;
}

Status status_of_fault(const emu::Finding& fault) {
  switch (fault.kind) {
    case emu::FindingKind::global_out_of_range:
    case emu::FindingKind::private_out_of_range:
    case emu::FindingKind::use_after_free: return Status::IllegalAddress;
    case emu::FindingKind::step_limit:
    case emu::FindingKind::deadlock: return Status::LaunchTimeOut;
    default:
      return fault.message.find("ssertion") != std::string::npos ? Status::Assert : Status::LaunchFailure;
  }
}

}  // namespace

KernelLaunch KernelLaunch::of(const KernelParameters& parameters, bool is_cooperative,
                              std::optional<Size3> items) {
  Function& function = function_for(parameters.function);
  const isa::Kernel& kernel = function.kernel();
  map_managed_variables();
  KernelLaunch launch{
      parameters,
      {function.module.loaded(), &kernel, shape_for(parameters, items), arguments_for(kernel, parameters)}};
  launch.parameters.arguments = launch.parameters.extra = nullptr;
  launch.request.shape.is_cooperative = is_cooperative;
  launch.request.on_fault = [](const emu::Finding& fault) {
    Status none = Status::Success;
    device_fault().compare_exchange_strong(none, status_of_fault(fault));
  };
  launch.request.host_can_store_at = [](uint64_t address) {
    const emu::Buffer* buffer = device().buffer_at(address);
    return buffer != nullptr && reinterpret_cast<uint64_t>(buffer->bytes().data()) == buffer->address();
  };
  try {
    if (host::Runtime::get().launcher().refuse(launch.request))
      throw Error{status_of_refusal(launch.request)};
  } catch (const InputError& error) {
    throw Error{Status::InvalidValue, error.what()};
  }
  return launch;
}

host::Work work_for(const KernelLaunch& launch) {
  return host::Runtime::get().launcher().work_for(launch.request);
}

}  // namespace gcn::hip
