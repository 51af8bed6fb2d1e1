// What the device says about itself.
#include <fmt/format.h>

#include <optional>

#include "emu/opencl/platform.hpp"
#include "emu/opencl/queue.hpp"
#include "emu/runtime/image.hpp"
#include "emu/runtime/printf.hpp"

namespace gcn::opencl {
namespace {

constexpr const char* kDeviceExtensions =
    "cl_khr_icd cl_khr_fp64 cl_khr_fp16 cl_khr_byte_addressable_store cl_khr_3d_image_writes "
    "cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "
    "cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics cl_khr_int64_extended_atomics "
    "cl_amd_device_attribute_query cl_amd_media_ops cl_amd_media_ops2";

constexpr cl_device_fp_config kFloatBasics =
    CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;

// Hosts key their caches of binaries by this, so it names whatever changes a build.
std::string driver_version(const Platform& platform) {
  std::string version = GCN_VERSION;
  for (const std::string& option : platform.build_options()) version += " " + option;
  if (platform.builds_twins()) version += " (checked)";
  return platform.group_freedom().large ? version + " (large workgroups)" : version;
}

std::optional<Info> identity_info(Platform& platform, cl_device_info query) {
  switch (query) {
    case CL_DEVICE_TYPE: return cl_device_type{CL_DEVICE_TYPE_GPU};
    case CL_DEVICE_NAME: return std::string(platform.device().target().name);
    case CL_DEVICE_VENDOR: return "Advanced Micro Devices, Inc.";
    case CL_DEVICE_VENDOR_ID: return cl_uint{0x1002};
    case CL_DEVICE_PLATFORM: return platform.handle();
    case CL_DEVICE_PROFILE: return "FULL_PROFILE";
    case CL_DEVICE_VERSION: return kOpenClVersion;
    case CL_DRIVER_VERSION: return driver_version(platform);
    case CL_DEVICE_OPENCL_C_VERSION: return "OpenCL C 1.2 ";
    case CL_DEVICE_EXTENSIONS: return kDeviceExtensions;
    case CL_DEVICE_BUILT_IN_KERNELS: return "";
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: return cl_bool{CL_TRUE};
    case CL_DEVICE_REFERENCE_COUNT: return cl_uint{1};
    case CL_DEVICE_PARENT_DEVICE: return cl_device_id{};
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES: return cl_uint{0};
    case CL_DEVICE_PARTITION_PROPERTIES:
    case CL_DEVICE_PARTITION_TYPE: return cl_device_partition_property{0};
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN: return cl_device_affinity_domain{0};
    default: return std::nullopt;
  }
}

std::optional<Info> execution_info(Platform& platform, cl_device_info query) {
  const isa::Target& target = platform.device().target();
  switch (query) {
    case CL_DEVICE_MAX_COMPUTE_UNITS: return cl_uint{platform.device().compute_units()};
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return cl_uint{1000};
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return cl_uint{3};
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return platform.max_group_items();
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return std::vector<size_t>(3, platform.max_group_items());
    case CL_DEVICE_MAX_PARAMETER_SIZE: return size_t{4096};
    case CL_DEVICE_EXECUTION_CAPABILITIES: return cl_device_exec_capabilities{CL_EXEC_KERNEL};
    case CL_DEVICE_QUEUE_PROPERTIES: return Queue::kProperties;
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return size_t{1};
    case CL_DEVICE_PRINTF_BUFFER_SIZE: return emu::kPrintfBufferBytes;
    case CL_DEVICE_SINGLE_FP_CONFIG:
      return kFloatBasics | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT |
             (target.has_fast_f32_denormals ? CL_FP_DENORM : 0);
    case CL_DEVICE_HALF_FP_CONFIG:
    case CL_DEVICE_DOUBLE_FP_CONFIG: return kFloatBasics | CL_FP_DENORM;
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR: return cl_uint{4};
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT: return cl_uint{2};
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF: return cl_uint{target.has_packed_f16 ? 2U : 1U};
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: return cl_uint{1};
    default: return std::nullopt;
  }
}

std::optional<Info> storage_info(Platform& platform, cl_device_info query) {
  switch (query) {
    case CL_DEVICE_ADDRESS_BITS: return cl_uint{64};
    case CL_DEVICE_GLOBAL_MEM_SIZE: return cl_ulong{platform.settings().global_memory_for_opencl()};
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return cl_ulong{platform.max_allocation()};
    case CL_DEVICE_MAX_CONSTANT_ARGS: return cl_uint{8};
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return cl_uint{kBufferAlignment * 8};
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: return cl_uint{kBufferAlignment};
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: return cl_device_mem_cache_type{CL_READ_WRITE_CACHE};
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return cl_uint{platform.device().target().cache_line_bytes};
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return cl_ulong{256} * platform.device().target().cache_line_bytes;
    case CL_DEVICE_LOCAL_MEM_TYPE: return cl_device_local_mem_type{CL_LOCAL};
    case CL_DEVICE_LOCAL_MEM_SIZE: return cl_ulong{platform.device().max_group_lds()};
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT:
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return cl_bool{CL_FALSE};
    case CL_DEVICE_IMAGE_SUPPORT: return cl_bool{platform.device().target().has_images};
    case CL_DEVICE_MAX_READ_IMAGE_ARGS: return cl_uint{128};
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS: return cl_uint{64};
    case CL_DEVICE_MAX_SAMPLERS: return cl_uint{16};
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT: return size_t{emu::kMaxImageSide};
    case CL_DEVICE_IMAGE3D_MAX_DEPTH:
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: return size_t{emu::kMaxImageDepth};
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: return size_t{emu::kMaxImageBufferPixels};
    default: return std::nullopt;
  }
}

// cl_amd_device_attribute_query. What describes a card rather than a chip is 0.
std::optional<Info> amd_info(Platform& platform, cl_device_info query) {
  const isa::Target& target = platform.device().target();
  switch (query) {
    case CL_DEVICE_BOARD_NAME_AMD: return fmt::format("{} (emulated)", target.chip);
    case CL_DEVICE_GFXIP_MAJOR_AMD: return static_cast<cl_uint>(target.name[3] - '0');
    case CL_DEVICE_GFXIP_MINOR_AMD: return static_cast<cl_uint>(target.name[4] - '0');
    case CL_DEVICE_WAVEFRONT_WIDTH_AMD: return cl_uint{emu::kWaveSize};
    case CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD: return cl_uint{emu::kSimdsPerUnit};
    case CL_DEVICE_SIMD_WIDTH_AMD: return cl_uint{16};
    case CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD:
    case CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD: return cl_uint{1};
    case CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD: return cl_uint{65536};
    case CL_DEVICE_LOCAL_MEM_BANKS_AMD: return cl_uint{target.lds_banks};
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD: return platform.max_group_items();
    case CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD: return size_t{emu::kMaxGroupItems};
    case CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD: return size_t{16384};
    case CL_DEVICE_GLOBAL_FREE_MEMORY_AMD:
      return std::vector<size_t>(2, platform.settings().global_memory_for_opencl() / 1024);
    case CL_DEVICE_PROFILING_TIMER_OFFSET_AMD: return cl_ulong{0};
    case CL_DEVICE_TOPOLOGY_AMD: return cl_device_topology_amd{};
    case CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD:
    case CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD:
    case CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD:
    case CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD:
    case CL_DEVICE_PCIE_ID_AMD: return cl_uint{0};
    default: return std::nullopt;
  }
}

Info device_info(cl_device_id device, cl_device_info query) {
  Platform::check(device);
  for (const auto topic : {identity_info, execution_info, storage_info, amd_info}) {
    if (const auto answer = topic(Platform::get(), query)) return *answer;
  }
  refuse_query(query);
}

// A root device has no reference count.
void retain_or_release_device(cl_device_id device) { Platform::check(device); }

void create_sub_devices(cl_device_id device, const cl_device_partition_property*, cl_uint, cl_device_id*,
                        cl_uint*) {
  Platform::check(device);
  throw Error{CL_INVALID_VALUE, "the device cannot be partitioned"};
}

}  // namespace

void add_device_calls(cl_icd_dispatch& table) {
  table.clGetDeviceInfo = entry<"clGetDeviceInfo", device_info>;
  table.clRetainDevice = entry<"clRetainDevice", retain_or_release_device>;
  table.clReleaseDevice = entry<"clReleaseDevice", retain_or_release_device>;
  table.clCreateSubDevices = entry<"clCreateSubDevices", create_sub_devices>;
}

}  // namespace gcn::opencl
