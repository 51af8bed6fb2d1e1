// The many ways to launch a kernel.
#include <cstring>
#include <span>
#include <vector>

#include "emu/hip/device.hpp"
#include "emu/hip/stream.hpp"

namespace gcn::hip {
namespace {

/// What stands between <<< and >>>. An argument of the launch may launch too, so they form a stack.
struct Configuration {
  Size3 grid;
  Size3 block;
  size_t dynamic_lds;
  Stream* stream;
  /// From hipSetupArgument.
  std::vector<std::byte> arguments{};
};

std::vector<Configuration>& configurations() {
  thread_local std::vector<Configuration> stack;
  return stack;
}

Configuration& top_configuration() {
  require(!configurations().empty(), Status::MissingConfiguration, "no launch has been configured");
  return configurations().back();
}

Configuration pop_configuration() {
  Configuration top = std::move(top_configuration());
  configurations().pop_back();
  return top;
}

struct LaunchCall {
  const void* function;
  Size3 grid;
  Size3 block;
  size_t dynamic_lds;
  Stream* stream;
  void** arguments;
  void** extra = nullptr;
  bool is_cooperative = false;
  /// The calls for modules have other statuses for the same mistakes.
  bool is_of_module = false;
  bool grid_counts_threads = false;
  Event* start = nullptr;
  Event* stop = nullptr;
};

void submit_launch(const LaunchCall& launch) try {
  const std::shared_ptr<Stream> stream = Stream::from(launch.stream);
  const KernelParameters parameters{
      launch.block,     launch.extra,
      launch.function,  launch.grid,
      launch.arguments, static_cast<unsigned>(std::min<size_t>(launch.dynamic_lds, UINT32_MAX))};
  KernelLaunch kernel =
      KernelLaunch::of(parameters, launch.is_cooperative,
                       launch.grid_counts_threads ? std::optional(launch.grid) : std::nullopt);
  if (launch.start != nullptr) stream->record(Event::from(launch.start));
  stream->enqueue(std::move(kernel));
  if (launch.stop != nullptr) stream->record(Event::from(launch.stop));
} catch (Error& error) {
  if (launch.is_of_module && error.status == Status::InvalidConfiguration)
    error.status = Status::InvalidValue;
  if (launch.is_of_module && error.status == Status::InvalidDeviceFunction)
    error.status = Status::InvalidHandle;
  throw;
}

LaunchCall module_launch(Function* function, Size3 grid, Size3 block, size_t lds, Stream* stream,
                         void** arguments, void** extra) {
  LaunchCall launch{function, grid, block, lds, stream, arguments, extra};
  launch.is_of_module = true;
  return launch;
}

Status launch_kernel(const char* name, const LaunchCall& launch) {
  return call(name, [&] { submit_launch(launch); });
}

bool asks_for_cooperation(const LaunchAttribute* attributes, unsigned count) {
  bool is_cooperative = false;
  for (unsigned index = 0; index < count; ++index) {
    const LaunchAttribute& attribute = (&given(attributes, "the list of attributes"))[index];
    require(attribute.id == LaunchAttribute::kCooperative || attribute.id == LaunchAttribute::kPriority,
            Status::NotSupported, "gcnemu has no launch attribute {}", attribute.id);
    if (attribute.id == LaunchAttribute::kCooperative) is_cooperative = attribute.value[0] != 0;
  }
  return is_cooperative;
}

/// hipLaunchConfig_t and HIP_LAUNCH_CONFIG.
template <class LdsSize>
struct ExtendedConfiguration {
  Size3 grid;
  Size3 block;
  LdsSize dynamic_lds;
  Stream* stream;
  const LaunchAttribute* attributes;
  unsigned attribute_count;
};

template <class LdsSize>
Status launch_extended(const char* name, const ExtendedConfiguration<LdsSize>* configuration,
                       const void* function, void** arguments, void** extra) {
  return call(name, [&] {
    const auto& [grid, block, lds, stream, attributes, count] = given(configuration, "the configuration");
    submit_launch(
        {function, grid, block, lds, stream, arguments, extra, asks_for_cooperation(attributes, count)});
  });
}

}  // namespace

GCN_HIP_CALL __hipPushCallConfiguration(Size3 grid, Size3 block, size_t dynamic_lds, Stream* stream) {
  configurations().push_back({grid, block, dynamic_lds, stream});
  return Status::Success;
}
GCN_HIP_SYNONYM(hipConfigureCall, __hipPushCallConfiguration);

GCN_HIP_CALL __hipPopCallConfiguration(Size3* grid, Size3* block, size_t* dynamic_lds, Stream** stream) {
  return call(__func__, [&] {
    const Configuration top = pop_configuration();
    std::tie(given(grid), given(block), given(dynamic_lds), given(stream)) =
        std::tie(top.grid, top.block, top.dynamic_lds, top.stream);
  });
}

GCN_HIP_CALL hipSetupArgument(const std::byte* value, size_t size, size_t offset) {
  return call(__func__, [&] {
    constexpr size_t kMostBytes = 1 << 20;
    require(size <= kMostBytes && offset <= kMostBytes, Status::InvalidValue,
            "the arguments take more than {} bytes", kMostBytes);
    std::vector<std::byte>& arguments = top_configuration().arguments;
    arguments.resize(std::max(arguments.size(), offset + size));
    std::copy_n(&given(value, "the value"), size, arguments.data() + offset);
  });
}

GCN_HIP_CALL hipLaunchByPtr(const void* function) {
  return call(__func__, [&] {
    Configuration top = pop_configuration();
    size_t size = top.arguments.size();
    std::array<void*, 5> extra{reinterpret_cast<void*>(1), top.arguments.data(), reinterpret_cast<void*>(2),
                               &size, reinterpret_cast<void*>(3)};
    submit_launch({function, top.grid, top.block, top.dynamic_lds, top.stream, nullptr, extra.data()});
  });
}

GCN_HIP_CALL hipLaunchKernel(const void* function, Size3 grid, Size3 block, void** arguments, size_t lds,
                             Stream* stream) {
  return launch_kernel(__func__, {function, grid, block, lds, stream, arguments});
}
GCN_HIP_PER_THREAD_TWIN(hipLaunchKernel);

GCN_HIP_CALL hipLaunchCooperativeKernel(const void* function, Size3 grid, Size3 block, void** arguments,
                                        unsigned lds, Stream* stream) {
  return launch_kernel(__func__, {.function = function,
                                  .grid = grid,
                                  .block = block,
                                  .dynamic_lds = lds,
                                  .stream = stream,
                                  .arguments = arguments,
                                  .is_cooperative = true});
}
GCN_HIP_PER_THREAD_TWIN(hipLaunchCooperativeKernel);

// The one flag allows the launch to overtake earlier ones, which it need not do.
GCN_HIP_CALL hipExtLaunchKernel(const void* function, Size3 grid, Size3 block, void** arguments, size_t lds,
                                Stream* stream, Event* start, Event* stop, int /*flags*/) {
  return launch_kernel(__func__, {.function = function,
                                  .grid = grid,
                                  .block = block,
                                  .dynamic_lds = lds,
                                  .stream = stream,
                                  .arguments = arguments,
                                  .start = start,
                                  .stop = stop});
}

GCN_HIP_CALL hipModuleLaunchKernel(Function* function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned lds,
                                   Stream* stream, void** arguments, void** extra) {
  return launch_kernel(__func__, module_launch(function, {grid_x, grid_y, grid_z},
                                               {block_x, block_y, block_z}, lds, stream, arguments, extra));
}

GCN_HIP_CALL hipModuleLaunchCooperativeKernel(Function* function, unsigned grid_x, unsigned grid_y,
                                              unsigned grid_z, unsigned block_x, unsigned block_y,
                                              unsigned block_z, unsigned lds, Stream* stream,
                                              void** arguments) {
  LaunchCall launch = module_launch(function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, lds,
                                    stream, arguments, nullptr);
  launch.is_cooperative = true;
  return launch_kernel(__func__, launch);
}

GCN_HIP_CALL hipExtModuleLaunchKernel(Function* function, unsigned threads_x, unsigned threads_y,
                                      unsigned threads_z, unsigned block_x, unsigned block_y,
                                      unsigned block_z, size_t lds, Stream* stream, void** arguments,
                                      void** extra, Event* start, Event* stop) {
  LaunchCall launch = module_launch(function, {threads_x, threads_y, threads_z}, {block_x, block_y, block_z},
                                    lds, stream, arguments, extra);
  launch.grid_counts_threads = true;
  launch.start = start;
  launch.stop = stop;
  return launch_kernel(__func__, launch);
}
GCN_HIP_SYNONYM(hipHccModuleLaunchKernel, hipExtModuleLaunchKernel);
// Up to HIP 6, the headers declare these two as C++.
GCN_HIP_SYNONYM(
    _Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j,
    hipExtModuleLaunchKernel);
GCN_HIP_SYNONYM(
    _Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_,
    hipExtModuleLaunchKernel);

GCN_HIP_CALL hipLaunchKernelExC(const ExtendedConfiguration<size_t>* configuration, const void* function,
                                void** arguments) {
  return launch_extended(__func__, configuration, function, arguments, nullptr);
}

GCN_HIP_CALL hipDrvLaunchKernelEx(const ExtendedConfiguration<unsigned>* configuration, Function* function,
                                  void** arguments, void** extra) {
  return launch_extended(__func__, configuration, function, arguments, extra);
}

}  // namespace gcn::hip
