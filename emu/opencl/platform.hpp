#pragma once

#include <string>
#include <vector>

#include "emu/compile/compiler.hpp"
#include "emu/host/runtime.hpp"
#include "emu/opencl/object.hpp"

namespace gcn::opencl {

inline constexpr const char* kOpenClVersion = "OpenCL 1.2 gcnemu " GCN_VERSION;
/// Of a buffer's start, and so of a sub-buffer's origin.
inline constexpr size_t kBufferAlignment = 128;

/// The one platform, with its one device. It is made at the first call, and lasts as long as the process.
class Platform {
 public:
  /// Throws InputError for a bad setting.
  static Platform& get();
  /// Null stands for this platform.
  static void check(cl_platform_id platform);
  static void check(cl_device_id device);
  /// An empty list stands for all devices.
  static void check_devices(cl_uint count, const cl_device_id* devices);
  /// Throws unless the device is of that type.
  static void check_device_type(cl_device_type type);

  cl_platform_id handle() { return reinterpret_cast<cl_platform_id>(&platform_target_); }
  cl_device_id device_handle() { return reinterpret_cast<cl_device_id>(&device_target_); }

  const host::Settings& settings() const { return runtime_.settings(); }
  emu::Device& device() { return device_; }

  uint64_t max_allocation() const { return settings().global_memory_for_opencl() / 4; }
  size_t max_group_items() const { return settings().max_group_items; }
  emu::GroupFreedom group_freedom() const {
    return {.large = max_group_items() > emu::GroupFreedom::kUsualMaxItems};
  }
  bool builds_twins() const { return settings().common.check; }
  /// What the tools and the user want in every build, after the host's options.
  std::vector<std::string> build_options() const;

 private:
  Platform() = default;

  HandleTarget platform_target_;
  HandleTarget device_target_;
  host::Runtime& runtime_ = host::Runtime::get();
  emu::Device& device_ = runtime_.device();
};

}  // namespace gcn::opencl
