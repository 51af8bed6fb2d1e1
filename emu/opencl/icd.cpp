// The dispatch table, and the two symbols through which a loader finds it.
#include <tuple>

#include "emu/opencl/api.hpp"

namespace gcn::opencl {
namespace {

// The loader calls through a slot without looking at it, so each needs a function.
template <CallName kName, typename Result, typename... Arguments>
void refuse_call(Result (*&slot)(Arguments...)) {
  slot = [](Arguments... arguments) -> Result {
    const cl_int code = guarded(kName.text, [] {
      throw Error{CL_INVALID_OPERATION, "it is no part of OpenCL 1.2 as this platform offers it"};
    });
    const auto last = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...));
    if constexpr (std::is_same_v<decltype(last), cl_int* const>) {
      if (last != nullptr) *last = code;
    }
    if constexpr (std::is_same_v<Result, cl_int>) return code;
    return Result();
  };
}

#define GCN_REFUSE(name) refuse_call<#name>(table.name)

void add_refused_calls(cl_icd_dispatch& table) {
  // Optional, or withdrawn before OpenCL 1.2.
  GCN_REFUSE(clEnqueueNativeKernel);
  GCN_REFUSE(clSetCommandQueueProperty);
  // Extensions that the device does not list.
  GCN_REFUSE(clCreateFromGLBuffer);
  GCN_REFUSE(clCreateFromGLTexture);
  GCN_REFUSE(clCreateFromGLTexture2D);
  GCN_REFUSE(clCreateFromGLTexture3D);
  GCN_REFUSE(clCreateFromGLRenderbuffer);
  GCN_REFUSE(clGetGLObjectInfo);
  GCN_REFUSE(clGetGLTextureInfo);
  GCN_REFUSE(clEnqueueAcquireGLObjects);
  GCN_REFUSE(clEnqueueReleaseGLObjects);
  GCN_REFUSE(clGetGLContextInfoKHR);
  GCN_REFUSE(clCreateEventFromGLsyncKHR);
  GCN_REFUSE(clCreateFromEGLImageKHR);
  GCN_REFUSE(clEnqueueAcquireEGLObjectsKHR);
  GCN_REFUSE(clEnqueueReleaseEGLObjectsKHR);
  GCN_REFUSE(clCreateEventFromEGLSyncKHR);
  GCN_REFUSE(clCreateSubDevicesEXT);
  GCN_REFUSE(clRetainDeviceEXT);
  GCN_REFUSE(clReleaseDeviceEXT);
  GCN_REFUSE(clGetKernelSubGroupInfoKHR);
  // OpenCL 2.0 and later.
  GCN_REFUSE(clCreatePipe);
  GCN_REFUSE(clGetPipeInfo);
  GCN_REFUSE(clSVMAlloc);
  GCN_REFUSE(clSVMFree);
  GCN_REFUSE(clEnqueueSVMFree);
  GCN_REFUSE(clEnqueueSVMMemcpy);
  GCN_REFUSE(clEnqueueSVMMemFill);
  GCN_REFUSE(clEnqueueSVMMap);
  GCN_REFUSE(clEnqueueSVMUnmap);
  GCN_REFUSE(clEnqueueSVMMigrateMem);
  GCN_REFUSE(clCreateSamplerWithProperties);
  GCN_REFUSE(clSetKernelArgSVMPointer);
  GCN_REFUSE(clSetKernelExecInfo);
  GCN_REFUSE(clCloneKernel);
  GCN_REFUSE(clCreateProgramWithIL);
  GCN_REFUSE(clGetDeviceAndHostTimer);
  GCN_REFUSE(clGetHostTimer);
  GCN_REFUSE(clGetKernelSubGroupInfo);
  GCN_REFUSE(clSetDefaultDeviceCommandQueue);
  GCN_REFUSE(clSetProgramReleaseCallback);
  GCN_REFUSE(clSetProgramSpecializationConstant);
  GCN_REFUSE(clCreateBufferWithProperties);
  GCN_REFUSE(clCreateImageWithProperties);
  GCN_REFUSE(clSetContextDestructorCallback);
}

#undef GCN_REFUSE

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
