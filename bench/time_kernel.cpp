// gcnbench-kernel NAME RUNS OUTPUT: times one workload on the first OpenCL platform.
// Prints the best time in seconds, and leaves the kernel's result in OUTPUT.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <exception>
#include <string>

#include <fmt/core.h>

#include "bench/workloads.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"

namespace gcn::bench {
namespace {

void require(cl_int status, std::string_view call) {
  if (status != CL_SUCCESS) throw InputError(fmt::format("{} gave the error {}", call, status));
}

/// The process ends after one workload, so nothing is released.
class TimedKernel {
 public:
  explicit TimedKernel(const Workload& workload) : workload_(workload) {
    cl_platform_id platform = nullptr;
    require(clGetPlatformIDs(1, &platform, nullptr), "clGetPlatformIDs");
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr), "clGetDeviceIDs");
    context_ = clCreateContext(nullptr, 1, &device_, nullptr, nullptr, nullptr);
    queue_ = clCreateCommandQueue(context_, device_, 0, nullptr);
    build();
    for (cl_uint index = 0; index < workload.arguments.size(); ++index) set_argument(index);
  }

  double run() {
    const auto start = std::chrono::steady_clock::now();
    require(clEnqueueNDRangeKernel(queue_, kernel_, static_cast<cl_uint>(workload_.global.size()), nullptr,
                                   workload_.global.data(), workload_.local.data(), 0, nullptr, nullptr),
            "clEnqueueNDRangeKernel");
    require(clFinish(queue_), "clFinish");
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  std::vector<uint8_t> result() {
    std::vector<uint8_t> bytes(workload_.output().bytes_or_value);
    require(clEnqueueReadBuffer(queue_, output_, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr),
            "clEnqueueReadBuffer");
    return bytes;
  }

 private:
  void build() {
    const std::string name(workload_.name);
    const std::string source = read_text(GCN_SOURCE_DIR "/bench/kernels/" + name + ".cl");
    const char* text = source.c_str();
    cl_program program = clCreateProgramWithSource(context_, 1, &text, nullptr, nullptr);
    require(clBuildProgram(program, 1, &device_, "", nullptr, nullptr), "clBuildProgram");
    kernel_ = clCreateKernel(program, name.c_str(), nullptr);
  }

  void set_argument(cl_uint index) {
    const Argument& argument = workload_.arguments[index];
    if (argument.role == Argument::Role::value) {
      const auto bits = static_cast<cl_uint>(argument.bytes_or_value);
      require(clSetKernelArg(kernel_, index, sizeof bits, &bits), "clSetKernelArg");
      return;
    }
    std::vector<uint8_t> bytes = initial_contents(argument, index);
    cl_mem buffer = clCreateBuffer(context_, CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data(), nullptr);
    require(clSetKernelArg(kernel_, index, sizeof(cl_mem), &buffer), "clSetKernelArg");
    if (argument.role == Argument::Role::output) output_ = buffer;
  }

  const Workload& workload_;
  cl_device_id device_ = nullptr;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  cl_kernel kernel_ = nullptr;
  cl_mem output_ = nullptr;
};

}  // namespace
}  // namespace gcn::bench

int main(int argc, char** argv) {
  try {
    if (argc != 4) throw gcn::InputError("usage: gcnbench-kernel NAME RUNS OUTPUT");
    gcn::bench::TimedKernel kernel(gcn::bench::find_workload(argv[1]));
    double best = INFINITY;
    for (int runs = std::stoi(argv[2]); runs > 0; --runs) best = std::min(best, kernel.run());
    gcn::write_file(argv[3], kernel.result());
    fmt::print("{}\n", best);
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 2;
  }
}
