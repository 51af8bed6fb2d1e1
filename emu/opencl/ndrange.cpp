// The commands that run a kernel.
#include <fmt/format.h>

#include <algorithm>

#include "emu/opencl/kernel.hpp"
#include "emu/opencl/platform.hpp"
#include "isa/support/error.hpp"

namespace gcn::opencl {
namespace {

// The largest workgroup that divides the grid, favouring the first dimension.
emu::Dim3 choose_group(const Kernel& kernel, const emu::Dim3& grid) {
  if (const auto required = kernel.required_group()) return *required;
  emu::Dim3 group{};
  uint32_t room = std::min(kernel.max_group_items(), Platform::get().max_group_items());
  for (size_t axis = 0; axis < 3; ++axis) {
    group[axis] = room;
    while (grid[axis] % group[axis] != 0) --group[axis];
    room /= group[axis];
  }
  return group;
}

// Only OpenCL C 2.0 lets the grid end in smaller workgroups. Before v5, a code object does not record that.
bool allows_partial_groups(const Kernel& kernel) {
  const auto& metadata = kernel.code().metadata;
  if (!metadata || metadata->language != "OpenCL C") return false;
  if (kernel.program().module->program().object().version() >= 5) return !metadata->uniform_work_group_size;
  const auto built_with = [&](const char* option) {
    return kernel.program().options.find(option) != std::string::npos;
  };
  return (built_with("-cl-std=CL2") || built_with("-cl-std=CL3")) &&
         !built_with("-cl-uniform-work-group-size");
}

void check_group(const Kernel& kernel, const emu::LaunchShape& shape) {
  const auto refuse = [&](const std::string& reason) {
    kernel.program().context->fail(CL_INVALID_WORK_GROUP_SIZE,
                                   fmt::format("kernel '{}' cannot run in workgroups of {}: {}",
                                               kernel.code().name, fmt::join(shape.local, " x "), reason));
  };
  const auto required = kernel.required_group();
  if (required && *required != shape.local)
    refuse(fmt::format("it requires {}", fmt::join(*required, " x ")));
  const uint64_t items = uint64_t{shape.local[0]} * shape.local[1] * shape.local[2];
  if (items == 0 || items > kernel.max_group_items()) {
    const bool can_grow = kernel.program().source && items > 0 && items <= emu::kMaxGroupItems;
    refuse(fmt::format("it takes from 1 to {} work-items{}", kernel.max_group_items(),
                       can_grow ? "; see --max-group-items" : ""));
  }
  for (size_t axis = 0; axis < 3 && !allows_partial_groups(kernel); ++axis) {
    if (shape.global[axis] % shape.local[axis] != 0) {
      refuse(fmt::format("they do not divide the grid of {}", fmt::join(shape.global, " x ")));
    }
  }
}

emu::LaunchShape read_shape(const Kernel& kernel, cl_uint dimensions, const size_t* offset,
                            const size_t* global, const size_t* local) {
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION);
  require(global != nullptr, CL_INVALID_GLOBAL_WORK_SIZE);
  emu::LaunchShape shape{.dimensions = dimensions, .global = {1, 1, 1}, .local = {1, 1, 1}};
  for (cl_uint axis = 0; axis < dimensions; ++axis) {
    require(global[axis] > 0 && global[axis] <= UINT32_MAX, CL_INVALID_GLOBAL_WORK_SIZE);
    shape.global[axis] = global[axis];
    if (offset != nullptr) shape.offset[axis] = offset[axis];
    require(shape.offset[axis] <= SIZE_MAX - global[axis], CL_INVALID_GLOBAL_OFFSET);
    if (local != nullptr) shape.local[axis] = std::min<size_t>(local[axis], UINT16_MAX);
  }
  if (local == nullptr) shape.local = choose_group(kernel, shape.global);
  check_group(kernel, shape);
  return shape;
}

// A launch that is yet to run, with all that it needs.
struct PendingLaunch {
  std::shared_ptr<emu::Module> module;
  std::vector<KernelArgument> arguments;
  std::optional<emu::Launch> launch;
};

void run_pending(PendingLaunch& pending, const Context& context) {
  const emu::LaunchResult result = Platform::get().launcher().run(*pending.launch, pending.arguments);
  if (result.status != emu::Status::fault && result.status != emu::Status::refused) return;
  context.notify(emu::render(result.findings.back()));
  throw Error{CL_OUT_OF_RESOURCES};
}

template <cl_command_type type>
void enqueue_kernel(cl_command_queue queue, cl_kernel handle, cl_uint dimensions, const size_t* offset,
                    const size_t* global, const size_t* local, cl_uint wait_count, const cl_event* waits,
                    cl_event* event) {
  const Submission submission(queue, wait_count, waits, event);
  const auto kernel = Kernel::from(handle);
  const auto& context = submission.context();
  require(kernel->program().context == context, CL_INVALID_CONTEXT);
  const emu::LaunchShape shape = read_shape(*kernel, dimensions, offset, global, local);

  const auto pending = std::make_shared<PendingLaunch>();
  pending->module = kernel->program().module;
  pending->arguments = kernel->arguments();
  std::vector<emu::Argument> values;
  for (const KernelArgument& argument : pending->arguments) values.push_back(argument.value);
  try {
    pending->launch.emplace(*pending->module, kernel->code(), shape, std::move(values));
  } catch (const InputError& error) {
    context->fail(CL_INVALID_KERNEL_ARGS, error.what());
  }
  // A launch that can never run is an error of this call, and not of its event.
  if (pending->launch->refusal()) run_pending(*pending, *context);
  submission.submit(type, [=] { run_pending(*pending, *context); });
}

void enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event* waits,
                  cl_event* event) {
  const size_t one = 1;
  enqueue_kernel<CL_COMMAND_TASK>(queue, kernel, 1, nullptr, &one, &one, wait_count, waits, event);
}

}  // namespace

void add_ndrange_calls(cl_icd_dispatch& table) {
  table.clEnqueueNDRangeKernel = entry<enqueue_kernel<CL_COMMAND_NDRANGE_KERNEL>>;
  table.clEnqueueTask = entry<enqueue_task>;
}

}  // namespace gcn::opencl
