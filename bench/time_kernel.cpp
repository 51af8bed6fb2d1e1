// gcnbench-kernel: the timer for the first OpenCL platform.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <array>
#include <string>

#include <fmt/core.h>

#include "bench/timer.hpp"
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

  void clear() {
    const cl_float4 zero{};
    require(is_image() ? clEnqueueFillImage(queue_, output_, &zero, kOrigin.data(), region().data(), 0,
                                            nullptr, nullptr)
                       : clEnqueueFillBuffer(queue_, output_, &zero, 4, 0, workload_.output().bytes_or_value,
                                             0, nullptr, nullptr),
            "Clearing the output");
    require(clFinish(queue_), "clFinish");
  }

  void run() {
    require(clEnqueueNDRangeKernel(queue_, kernel_, static_cast<cl_uint>(workload_.global.size()), nullptr,
                                   workload_.global.data(), workload_.local.data(), 0, nullptr, nullptr),
            "clEnqueueNDRangeKernel");
    require(clFinish(queue_), "clFinish");
  }

  std::vector<uint8_t> result() {
    std::vector<uint8_t> bytes(workload_.output().bytes_or_value);
    require(is_image() ? clEnqueueReadImage(queue_, output_, CL_TRUE, kOrigin.data(), region().data(), 0, 0,
                                            bytes.data(), 0, nullptr, nullptr)
                       : clEnqueueReadBuffer(queue_, output_, CL_TRUE, 0, bytes.size(), bytes.data(), 0,
                                             nullptr, nullptr),
            "Reading the output");
    return bytes;
  }

 private:
  static constexpr std::array<size_t, 3> kOrigin{};

  bool is_image() const { return workload_.output().image_side != 0; }
  std::array<size_t, 3> region() const {
    return {workload_.output().image_side, workload_.output().image_side, 1};
  }

  cl_mem make_memory(std::vector<uint8_t> bytes, size_t image_side) {
    if (image_side == 0)
      return clCreateBuffer(context_, CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data(), nullptr);
    cl_image_format format{CL_RGBA, CL_UNORM_INT8};
    if (bytes.size() == image_side * image_side) format.image_channel_order = CL_R;
    cl_image_desc shape{};
    shape.image_type = CL_MEM_OBJECT_IMAGE2D;
    shape.image_width = shape.image_height = image_side;
    return clCreateImage(context_, CL_MEM_COPY_HOST_PTR, &format, &shape, bytes.data(), nullptr);
  }

  void build() {
    const std::string name(workload_.kernel);
    const std::string source = read_text(GCN_SOURCE_DIR "/bench/kernels/" + name + ".cl");
    const char* text = source.c_str();
    cl_program program = clCreateProgramWithSource(context_, 1, &text, nullptr, nullptr);
    require(clBuildProgram(program, 1, &device_, workload_.build_options, nullptr, nullptr),
            "clBuildProgram");
    kernel_ = clCreateKernel(program, name.c_str(), nullptr);
  }

  void set_argument(cl_uint index) {
    const Argument& argument = workload_.arguments[index];
    if (argument.role == Argument::Role::value) {
      const auto bits = static_cast<cl_uint>(argument.bytes_or_value);
      require(clSetKernelArg(kernel_, index, sizeof bits, &bits), "clSetKernelArg");
      return;
    }
    cl_mem memory = make_memory(initial_contents(argument, index), argument.image_side);
    require(clSetKernelArg(kernel_, index, sizeof(cl_mem), &memory), "clSetKernelArg");
    if (argument.role == Argument::Role::output) output_ = memory;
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

int main(int argc, char** argv) { return gcn::bench::time_workload<gcn::bench::TimedKernel>(argc, argv); }
