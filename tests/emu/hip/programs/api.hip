// The runtime's calls beyond the basics. The expected values and statuses are those of HIP's documentation.
#include <hip/hip_runtime.h>
// This needs the one above.
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_ext.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <string>

#include "test.hpp"

using Ints = std::vector<int>;

__global__ void scale_and_add(int* data, int factor, int addend) { data[threadIdx.x] = data[threadIdx.x] * factor + addend; }
__global__ void set_byte(char* data, size_t index) { data[index] = 7; }
__global__ void __launch_bounds__(64) bounded() {}
__global__ void with_lds(int* out) {
  __shared__ int tile[4096];
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  *out = tile[*out];
}

void properties() {
  hipDeviceProp_t device;
  MUST(hipGetDeviceProperties(&device, 0));
  const auto attribute = [](hipDeviceAttribute_t which) {
    int value = -1;
    MUST(hipDeviceGetAttribute(&value, which, 0));
    return value;
  };
  std::printf("%s\n", device.gcnArchName);
  expect(device.warpSize == 64 && device.maxThreadsPerBlock == 1024 && device.maxThreadsDim[2] == 1024 && device.sharedMemPerBlock == 65536 &&
             device.arch.hasDoubles && !device.arch.hasDynamicParallelism && device.managedMemory && device.cooperativeLaunch,
         "properties");
  expect(attribute(hipDeviceAttributeMultiprocessorCount) == device.multiProcessorCount && attribute(hipDeviceAttributeWarpSize) == 64 &&
             attribute(hipDeviceAttributeComputeCapabilityMajor) == device.gcnArchName[3] - '0' && attribute(hipDeviceAttributeMaxSharedMemoryPerBlock) == 65536 &&
             attribute(hipDeviceAttributeMemoryPoolsSupported) == 1 && attribute(hipDeviceAttributeImageSupport) == 0,
         "attributes");
  int blocks = 0;
  MUST(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, with_lds, 64, 0));
  hipFuncAttributes kernel;
  MUST(hipFuncGetAttributes(&kernel, reinterpret_cast<const void*>(with_lds)));
  expect(blocks == 4 && kernel.sharedSizeBytes == 16384, "four blocks of 16 KiB fit a unit");
}

void refusals() {
  DeviceArray<int> data(4);
  int host[8];
  const auto launch_gives = [](hipError_t wanted) { return hipGetLastError() == wanted && hipGetLastError() == hipSuccess; };
  bounded<<<1, 2048>>>();
  expect(launch_gives(hipErrorInvalidConfiguration), "too large a block");
  bounded<<<1, 128>>>();
  expect(launch_gives(hipErrorLaunchFailure), "a block past the kernel's bound");
  bounded<<<1, 64, 70000>>>();
  expect(launch_gives(hipErrorInvalidValue), "too much LDS");
  expect(hipMemcpy(host, data.get(), sizeof host, hipMemcpyDeviceToHost) == hipErrorInvalidValue, "too long a copy");
  expect(hipFree(data.get() + 1) == hipErrorInvalidValue && hipFree(host) == hipErrorInvalidValue, "freeing what was not allocated");
  void* huge;
  expect(hipMalloc(&huge, size_t{1} << 50) == hipErrorOutOfMemory && hipSetDevice(1) == hipErrorInvalidDevice, "limits");
  hipIpcMemHandle_t handle;
  expect(hipIpcGetMemHandle(&handle, data.get()) == hipErrorNotSupported, "a call that is not offered");
  expect(std::string(hipGetErrorName(hipGetLastError())) == "hipErrorNotSupported", "the last error");
}

void transfers() {
  hipPitchedPtr volume;
  const hipExtent extent = make_hipExtent(3, 2, 2);
  MUST(hipMalloc3D(&volume, extent));
  MUST(hipMemset3D(volume, '.', extent));
  char text[] = "abcdefghijkl";
  hipMemcpy3DParms copy{};
  copy.srcPtr = make_hipPitchedPtr(text, 3, 3, 2);
  copy.dstPtr = volume;
  copy.srcPos = make_hipPos(0, 0, 1);
  copy.dstPos = make_hipPos(1, 1, 0);
  copy.extent = make_hipExtent(2, 1, 1);
  copy.kind = hipMemcpyHostToDevice;
  MUST(hipMemcpy3D(&copy));
  HIP_MEMCPY3D back{};
  back.srcMemoryType = hipMemoryTypeDevice, back.srcDevice = volume.ptr, back.srcPitch = volume.pitch, back.srcHeight = 2;
  back.dstMemoryType = hipMemoryTypeHost, back.dstHost = text, back.dstPitch = 3, back.dstHeight = 2;
  back.WidthInBytes = 3, back.Height = 2, back.Depth = 2;
  MUST(hipDrvMemcpy3D(&back));
  expect(std::string(text) == "....gh......", "3D copies and fills");

  DeviceArray<int> data(4);
  MUST(hipMemsetD32(data.get(), 5, 4));
  MUST(hipMemsetD16Async(data.get() + 1, 1, 2, hipStreamPerThread));
  MUST(hipMemcpyDtoD(data.get() + 3, data.get() + 1, sizeof(int)));
  hipPointerAttribute_t attributes;
  MUST(hipPointerGetAttributes(&attributes, data.get() + 2));
  expect(data.read() == Ints{5, 0x10001, 5, 0x10001} && attributes.memoryType == hipMemoryTypeDevice, "fills of wider elements");
}

void large() {
  constexpr size_t kBytes = (size_t{4} << 30) + 16;
  DeviceArray<char> huge(kBytes);
  std::vector<int*> many(100'000);
  for (int*& each : many) MUST(hipMalloc(&each, sizeof(int)));
  set_byte<<<1, 1>>>(huge.get(), kBytes - 1);
  set_byte<<<1, 1>>>(reinterpret_cast<char*>(many[77'777]), 0);
  char bytes[2];
  MUST(hipMemcpy(&bytes[0], huge.get() + kBytes - 1, 1, hipMemcpyDefault));
  MUST(hipMemcpy(&bytes[1], many[77'777], 1, hipMemcpyDefault));
  expect(bytes[0] == 7 && bytes[1] == 7, "more than 4 GiB, and 100,000 allocations");
}

__global__ void wait_for_host(volatile int* flag) {
  while (*flag == 0) {
  }
}

void ordering() {
  hipStream_t stream;
  MUST(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  int *flag, *data;
  MUST(hipHostMalloc(&flag, sizeof(int)));
  *flag = 0;
  wait_for_host<<<1, 1, 0, stream>>>(flag);
  MUST(hipMallocAsync(reinterpret_cast<void**>(&data), sizeof(int), stream));
  MUST(hipStreamWriteValue32(stream, data, 20, 0));
  scale_and_add<<<1, 1, 0, stream>>>(data, 2, 2);
  MUST(hipMemcpyAsync(flag, data, sizeof(int), hipMemcpyDefault, stream));
  MUST(hipFreeAsync(data, stream));
  MUST(hipStreamAddCallback(stream, [](hipStream_t, hipError_t, void* value) { ++*static_cast<int*>(value); }, flag, 0));
  expect(hipStreamQuery(stream) == hipErrorNotReady, "a stream whose kernel waits for the host is not ready");
  __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
  MUST(hipStreamSynchronize(stream));
  expect(*flag == 43, "stream-ordered memory and a callback");
}

void graphs() {
  DeviceArray<int> left(Ints{1}), right(Ints{1});
  hipStream_t first, second;
  hipEvent_t fork, join;
  MUST(hipStreamCreate(&first));
  MUST(hipStreamCreate(&second));
  MUST(hipEventCreate(&fork));
  MUST(hipEventCreate(&join));
  MUST(hipStreamBeginCapture(first, hipStreamCaptureModeGlobal));
  scale_and_add<<<1, 1, 0, first>>>(left.get(), 2, 0);
  MUST(hipEventRecord(fork, first));
  MUST(hipStreamWaitEvent(second, fork, 0));
  scale_and_add<<<1, 1, 0, second>>>(right.get(), 3, 0);
  scale_and_add<<<1, 1, 0, first>>>(left.get(), 1, 1);
  MUST(hipEventRecord(join, second));
  MUST(hipStreamWaitEvent(first, join, 0));
  hipGraph_t graph;
  MUST(hipStreamEndCapture(first, &graph));
  size_t edges = 0, roots = 1;
  hipGraphNode_t root;
  MUST(hipGraphGetEdges(graph, nullptr, nullptr, &edges));
  MUST(hipGraphGetRootNodes(graph, &root, &roots));
  expect(edges == 2 && left.read() == Ints{1}, "a capture makes edges, and runs nothing");

  hipGraphExec_t executable;
  MUST(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  MUST(hipGraphLaunch(executable, first));
  hipKernelNodeParams parameters;
  MUST(hipGraphKernelNodeGetParams(root, &parameters));
  int ten = 10;
  void* arguments[]{parameters.kernelParams[0], &ten, parameters.kernelParams[2]};
  parameters.kernelParams = arguments;
  MUST(hipGraphExecKernelNodeSetParams(executable, root, &parameters));
  hipGraphExec_t updated;
  hipGraphNode_t guilty;
  hipGraphExecUpdateResult outcome;
  MUST(hipGraphInstantiate(&updated, graph, nullptr, nullptr, 0));
  MUST(hipGraphExecUpdate(updated, graph, &guilty, &outcome));
  expect(outcome == hipGraphExecUpdateSuccess, "a graph updates its own executable");
  MUST(hipGraphDestroy(graph));
  MUST(hipGraphLaunch(executable, second));
  expect(left.read() == Ints{31} && right.read() == Ints{9}, "a graph runs again, with a changed node");

  MUST(hipStreamBeginCapture(first, hipStreamCaptureModeGlobal));
  expect(hipStreamSynchronize(first) == hipErrorStreamCaptureUnsupported && hipStreamEndCapture(first, &graph) == hipErrorStreamCaptureInvalidated, "a wait breaks a capture");
}

__global__ void rotate_blocks(int* data) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  const int next = data[(blockIdx.x + 1) % gridDim.x];
  grid.sync();
  if (threadIdx.x == 0) data[blockIdx.x] = next;
}

void cooperation() {
  DeviceArray<int> data(Ints{1, 2, 3, 4});
  int* pointer = data.get();
  void* arguments[]{&pointer};
  const void* const kernel = reinterpret_cast<const void*>(rotate_blocks);
  MUST(hipLaunchCooperativeKernel(kernel, 4, 128, arguments, 0, nullptr));
  expect(data.read() == Ints{2, 3, 4, 1}, "a grid sync");
  expect(hipLaunchCooperativeKernel(kernel, 100'000, 128, arguments, 0, nullptr) == hipErrorCooperativeLaunchTooLarge, "too large a grid for that");
}

// module.co is module.hip, built with --genco.
void modules() {
  hipModule_t module;
  hipFunction_t function;
  MUST(hipModuleLoad(&module, "module.co"));
  MUST(hipModuleGetFunction(&function, module, "add_base"));
  hipDeviceptr_t base;
  size_t size;
  MUST(hipModuleGetGlobal(&base, &size, module, "base"));
  MUST(hipMemsetD32(base, 100, 1));
  DeviceArray<int> data(Ints{1, 2});
  struct {
    int* data;
    int factor;
  } block{data.get(), 3};
  size = sizeof block;
  void* extra[]{HIP_LAUNCH_PARAM_BUFFER_POINTER, &block, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
  MUST(hipModuleLaunchKernel(function, 1, 1, 1, 2, 1, 1, 0, nullptr, nullptr, extra));
  void* arguments[]{&block.data, &block.factor};
  MUST(hipExtModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  expect(data.read() == Ints{409, 106}, "a module's kernel and variable");
  expect(hipModuleGetFunction(&function, module, "absent") == hipErrorNotFound, "a kernel that a module lacks");
  MUST(hipModuleUnload(module));
}

void faults() {
  {
    DeviceArray<char> data(4);
    set_byte<<<1, 1>>>(data.get(), 4);
    expect(hipDeviceSynchronize() == hipErrorIllegalAddress && hipStreamSynchronize(nullptr) == hipErrorIllegalAddress, "a fault stays");
  }
  MUST(hipDeviceReset());
  expect(hipDeviceSynchronize() == hipSuccess, "until a reset");
}

int main(int argc, char** argv) {
  return run_parts(argc, argv, {{"properties", properties}, {"transfers", transfers}, {"ordering", ordering}, {"graphs", graphs},
                                {"cooperation", cooperation}, {"modules", modules}, {"refusals", refusals}},
                   {{"large", large}, {"faults", faults}});
}
