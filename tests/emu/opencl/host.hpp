// An OpenCL host that reaches the driver through the system's loader.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <catch2/catch.hpp>
#include <cstdlib>
#include <string>
#include <vector>

namespace gcn::opencl {

/// Stands for an `errcode_ret` that must come back as CL_SUCCESS.
struct Succeeds {
  ~Succeeds() { CHECK(code == CL_SUCCESS); }
  operator cl_int*() { return &code; }

  cl_int code = 1;
};

struct Host {
  Host() {
    setenv("OCL_ICD_VENDORS", GCN_DRIVER, 1);
    cl_platform_id platform = nullptr;
    REQUIRE(clGetPlatformIDs(1, &platform, nullptr) == CL_SUCCESS);
    REQUIRE(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr) == CL_SUCCESS);
    const auto record = [](const char* text, const void*, size_t, void* to) {
      *static_cast<std::string*>(to) += text;
    };
    context = clCreateContext(nullptr, 1, &device, record, &notified, Succeeds());
    queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, Succeeds());
  }

  template <typename T>
  cl_mem buffer(std::vector<T> values) const {
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(T), values.data(),
                          Succeeds());
  }

  template <typename T = int>
  std::vector<T> read(cl_mem memory) const {
    size_t size = 0;
    clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof size, &size, nullptr);
    std::vector<T> values(size / sizeof(T));
    CHECK(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, size, values.data(), 0, nullptr, nullptr) ==
          CL_SUCCESS);
    return values;
  }

  cl_program program(const char* source) const {
    return clCreateProgramWithSource(context, 1, &source, nullptr, Succeeds());
  }

  /// The kernel `k`.
  cl_kernel kernel(const char* source, const char* options = "") const {
    cl_program built = program(source);
    REQUIRE(clBuildProgram(built, 0, nullptr, options, nullptr, nullptr) == CL_SUCCESS);
    return clCreateKernel(built, "k", Succeeds());
  }

  static void set_arguments(cl_kernel code, const auto&... values) {
    cl_uint index = 0;
    const std::vector<cl_int> codes{clSetKernelArg(code, index++, sizeof values, &values)...};
    REQUIRE(codes == std::vector<cl_int>(index, CL_SUCCESS));
  }

  cl_int launch(cl_kernel code, size_t items, size_t group = 0, cl_event* event = nullptr) const {
    return clEnqueueNDRangeKernel(queue, code, 1, nullptr, &items, group != 0 ? &group : nullptr, 0, nullptr,
                                  event);
  }

  static cl_int status_of(cl_event event) {
    cl_int status = CL_QUEUED + 1;
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    return status;
  }

  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  /// What the context's callback was told.
  std::string notified;
};

using Ints = std::vector<int>;

}  // namespace gcn::opencl
