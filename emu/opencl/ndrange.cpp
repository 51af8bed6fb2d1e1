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
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION,
          "a grid has 1 to 3 dimensions, not {}", dimensions);
  require(global != nullptr, CL_INVALID_GLOBAL_WORK_SIZE, "the global size is null");
  emu::LaunchShape shape{.dimensions = dimensions, .global = {1, 1, 1}, .local = {1, 1, 1}};
  for (cl_uint axis = 0; axis < dimensions; ++axis) {
    require(global[axis] > 0 && global[axis] <= UINT32_MAX, CL_INVALID_GLOBAL_WORK_SIZE,
            "a global size is from 1 to {}, not {}", UINT32_MAX, global[axis]);
    shape.global[axis] = global[axis];
    if (offset != nullptr) shape.offset[axis] = offset[axis];
    require(shape.offset[axis] <= SIZE_MAX - global[axis], CL_INVALID_GLOBAL_OFFSET,
            "the offset and the global size together overflow");
    if (local != nullptr) shape.local[axis] = std::min<size_t>(local[axis], UINT16_MAX);
  }
  if (local == nullptr) shape.local = choose_group(kernel, shape.global);
  check_group(kernel, shape);
  return shape;
}

// What the flags of its memory objects forbid. Where two arguments overlap, the freer one counts.
void forbid_by_flags(emu::Launch& launch, const std::vector<std::shared_ptr<Memory>>& memories) {
  constexpr cl_mem_flags kLimits = CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
  for (const std::shared_ptr<Memory>& memory : memories) {
    const emu::Buffer& storage = *memory->storage;
    const cl_mem_flags limit = memory->flags & kLimits;
    const auto contradicts = [&](const std::shared_ptr<Memory>& other) {
      return (other->flags & kLimits) != limit &&
             other->storage->address() < storage.address() + storage.size() &&
             storage.address() < other->storage->address() + other->storage->size();
    };
    if (limit == 0 || std::ranges::any_of(memories, contradicts)) continue;
    const bool is_read_only = limit == CL_MEM_READ_ONLY;
    launch.forbid({storage.address(), storage.size(), !is_read_only, is_read_only,
                   emu::FindingKind::access_flags,
                   is_read_only ? "was made with CL_MEM_READ_ONLY" : "was made with CL_MEM_WRITE_ONLY"});
  }
}

host::Work work_for(const Kernel& kernel, const emu::LaunchShape& shape) {
  const std::shared_ptr<Context>& context = kernel.program().context;
  host::LaunchRequest request{kernel.program().module, &kernel.code(), shape};
  std::vector<std::shared_ptr<Memory>> memories;
  for (KernelArgument& argument : kernel.arguments()) {
    if (argument.memory && argument.memory->layout)
      request.images[request.arguments.size()] = *argument.memory->layout;
    if (argument.sampler) request.samplers[request.arguments.size()] = argument.sampler->state;
    if (argument.memory) memories.push_back(argument.memory);
    request.arguments.push_back(std::move(argument.value));
  }
  const auto is_hosts = [](const std::shared_ptr<Memory>& memory) { return memory->host_pointer != nullptr; };
  const bool uses_host_memory = std::ranges::any_of(memories, is_hosts);
  request.host_can_store_at = [=](uint64_t address) {
    return uses_host_memory || is_mapped_for_writing(address);
  };
  // It also keeps the memory objects, whose destructor callbacks must wait for the launch.
  request.before_start = [memories = std::move(memories)](emu::Launch& launch) {
    if (!Platform::get().settings().common.check) return;
    forbid_by_flags(launch, memories);
    forbid_mapped_ranges(launch);
  };
  request.on_fault = [context](const emu::Finding& fault) { context->notify(emu::render(fault)); };

  host::Launcher& launcher = host::Runtime::get().launcher();
  try {
    // A launch that can never run is an error of this call, and not of its event.
    if (const std::optional<emu::Finding> refusal = launcher.refuse(request)) {
      request.on_fault(*refusal);
      throw Error{CL_OUT_OF_RESOURCES};
    }
  } catch (const InputError& error) {
    context->fail(CL_INVALID_KERNEL_ARGS, error.what());
  }
  host::Work work = launcher.work_for(std::move(request));
  work.uses_host_memory = uses_host_memory;
  return work;
}

template <cl_command_type type>
void enqueue_kernel(cl_command_queue queue, cl_kernel handle, cl_uint dimensions, const size_t* offset,
                    const size_t* global, const size_t* local, cl_uint wait_count, const cl_event* waits,
                    cl_event* event) {
  const Submission submission(queue, wait_count, waits, event);
  const auto kernel = Kernel::from(handle);
  require(kernel->program().context == submission.context(), CL_INVALID_CONTEXT,
          "the kernel and the queue are of different contexts");
  submission.submit(type, work_for(*kernel, read_shape(*kernel, dimensions, offset, global, local)));
}

void enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event* waits,
                  cl_event* event) {
  const size_t one = 1;
  enqueue_kernel<CL_COMMAND_TASK>(queue, kernel, 1, nullptr, &one, &one, wait_count, waits, event);
}

}  // namespace

void add_ndrange_calls(cl_icd_dispatch& table) {
  table.clEnqueueNDRangeKernel = entry<"clEnqueueNDRangeKernel", enqueue_kernel<CL_COMMAND_NDRANGE_KERNEL>>;
  table.clEnqueueTask = entry<"clEnqueueTask", enqueue_task>;
}

}  // namespace gcn::opencl
