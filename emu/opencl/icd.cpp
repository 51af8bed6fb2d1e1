// The dispatch table, and the two symbols through which a loader finds it.
#include <tuple>

#include "emu/opencl/api.hpp"

namespace gcn::opencl {
namespace {

// The loader calls through a slot without looking at it, so each needs a function.
template <typename Result, typename... Arguments>
void refuse_call(Result (*&slot)(Arguments...)) {
  slot = [](Arguments... arguments) -> Result {
    const auto last = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...));
    if constexpr (std::is_same_v<decltype(last), cl_int* const>) {
      if (last != nullptr) *last = CL_INVALID_OPERATION;
    }
    if constexpr (std::is_same_v<Result, cl_int>) return CL_INVALID_OPERATION;
    return Result();
  };
}

void refuse_calls(auto&... slots) { (refuse_call(slots), ...); }

void add_refused_calls(cl_icd_dispatch& t) {
  // Optional, or withdrawn before OpenCL 1.2.
  refuse_calls(t.clEnqueueNativeKernel, t.clSetCommandQueueProperty);
  // Extensions that the device does not list.
  refuse_calls(t.clCreateFromGLBuffer, t.clCreateFromGLTexture, t.clCreateFromGLTexture2D,
               t.clCreateFromGLTexture3D, t.clCreateFromGLRenderbuffer, t.clGetGLObjectInfo,
               t.clGetGLTextureInfo, t.clEnqueueAcquireGLObjects, t.clEnqueueReleaseGLObjects,
               t.clGetGLContextInfoKHR, t.clCreateEventFromGLsyncKHR, t.clCreateFromEGLImageKHR,
               t.clEnqueueAcquireEGLObjectsKHR, t.clEnqueueReleaseEGLObjectsKHR,
               t.clCreateEventFromEGLSyncKHR, t.clCreateSubDevicesEXT, t.clRetainDeviceEXT,
               t.clReleaseDeviceEXT, t.clGetKernelSubGroupInfoKHR);
  // OpenCL 2.0 and later.
  refuse_calls(
      t.clCreatePipe, t.clGetPipeInfo, t.clSVMAlloc, t.clSVMFree, t.clEnqueueSVMFree, t.clEnqueueSVMMemcpy,
      t.clEnqueueSVMMemFill, t.clEnqueueSVMMap, t.clEnqueueSVMUnmap, t.clEnqueueSVMMigrateMem,
      t.clCreateSamplerWithProperties, t.clSetKernelArgSVMPointer, t.clSetKernelExecInfo, t.clCloneKernel,
      t.clCreateProgramWithIL, t.clGetDeviceAndHostTimer, t.clGetHostTimer, t.clGetKernelSubGroupInfo,
      t.clSetDefaultDeviceCommandQueue, t.clSetProgramReleaseCallback, t.clSetProgramSpecializationConstant,
      t.clCreateBufferWithProperties, t.clCreateImageWithProperties, t.clSetContextDestructorCallback);
}

}  // namespace

const cl_icd_dispatch& dispatch_table() {
  static const cl_icd_dispatch kTable = [] {
    cl_icd_dispatch table{};
    for (const auto add :
         {add_platform_calls, add_device_calls, add_context_calls, add_event_calls, add_queue_calls,
          add_memory_calls, add_image_calls, add_sampler_calls, add_transfer_calls, add_mapping_calls,
          add_program_calls, add_kernel_calls, add_ndrange_calls, add_refused_calls}) {
      add(table);
    }
    return table;
  }();
  return kTable;
}

}  // namespace gcn::opencl

[[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
  return gcn::opencl::dispatch_table().clGetExtensionFunctionAddress(name);
}

[[gnu::visibility("default")]] cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id* out,
                                                             cl_uint* count_out) {
  return gcn::opencl::dispatch_table().clGetPlatformIDs(capacity, out, count_out);
}
