#include "emu/opencl/platform.hpp"

namespace gcn::opencl {

Platform& Platform::get() {
  static auto* const platform = new Platform;
  return *platform;
}

void Platform::check(cl_platform_id platform) {
  require(platform == nullptr || platform == get().handle(), CL_INVALID_PLATFORM, "it is another platform");
}

void Platform::check(cl_device_id device) {
  require(device == get().device_handle(), CL_INVALID_DEVICE, "it is not this platform's device");
}

void Platform::check_devices(cl_uint count, const cl_device_id* devices) {
  for (cl_device_id device : checked_list(count, devices)) check(device);
}

void Platform::check_device_type(cl_device_type type) {
  constexpr cl_device_type kKnown = (CL_DEVICE_TYPE_CUSTOM << 1) - 1;
  require(type == CL_DEVICE_TYPE_ALL || (type != 0 && (type & ~kKnown) == 0), CL_INVALID_DEVICE_TYPE,
          "{:#x} is no type of device", type);
  require((type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT)) != 0, CL_DEVICE_NOT_FOUND,
          "the only device is a GPU");
}

std::vector<std::string> Platform::build_options() const {
  const std::string for_tools = settings().debug                     ? "-g -O0 "
                                : !settings().save_directory.empty() ? "-g "
                                                                     : "";
  return emu::split_options(for_tools + settings().build_options);
}

namespace {

void get_platform_ids(cl_uint capacity, cl_platform_id* out, cl_uint* count_out) {
  require(out != nullptr ? capacity > 0 : count_out != nullptr, CL_INVALID_VALUE,
          "the list has no room, or neither the list nor its count is asked for");
  give_list({Platform::get().handle()}, capacity, out, count_out);
}

Info platform_info(cl_platform_id platform, cl_platform_info query) {
  Platform::check(platform);
  switch (query) {
    case CL_PLATFORM_PROFILE: return "FULL_PROFILE";
    case CL_PLATFORM_VERSION: return kOpenClVersion;
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR: return "gcnemu";
    case CL_PLATFORM_EXTENSIONS: return "cl_khr_icd";
    case CL_PLATFORM_ICD_SUFFIX_KHR: return "GCNEMU";
    default: refuse_query(query);
  }
}

void get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id* out,
                    cl_uint* count_out) {
  Platform::check(platform);
  require(out != nullptr ? capacity > 0 : count_out != nullptr, CL_INVALID_VALUE,
          "the list has no room, or neither the list nor its count is asked for");
  if (count_out != nullptr) *count_out = 0;
  Platform::check_device_type(type);
  give_list({Platform::get().device_handle()}, capacity, out, count_out);
}

// The compiler is a program of its own, so there is nothing to unload.
void unload_compiler() {}
void unload_platform_compiler(cl_platform_id platform) { Platform::check(platform); }

// The loader finds these two by name.
void* extension_function(const char* name) {
  const std::string_view wanted = name != nullptr ? name : "";
  if (wanted == "clIcdGetPlatformIDsKHR")
    return reinterpret_cast<void*>(entry<"clIcdGetPlatformIDsKHR", get_platform_ids>);
  if (wanted == "clGetPlatformInfo")
    return reinterpret_cast<void*>(entry<"clGetPlatformInfo", platform_info>);
  return nullptr;
}

}  // namespace

void add_platform_calls(cl_icd_dispatch& table) {
  table.clGetPlatformIDs = entry<"clGetPlatformIDs", get_platform_ids>;
  table.clGetPlatformInfo = entry<"clGetPlatformInfo", platform_info>;
  table.clGetDeviceIDs = entry<"clGetDeviceIDs", get_device_ids>;
  table.clUnloadCompiler = entry<"clUnloadCompiler", unload_compiler>;
  table.clUnloadPlatformCompiler = entry<"clUnloadPlatformCompiler", unload_platform_compiler>;
  table.clGetExtensionFunctionAddress = extension_function;
  table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id, const char* name) {
    return extension_function(name);
  };
}

}  // namespace gcn::opencl
