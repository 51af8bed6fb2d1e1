// Reverses an array through shared memory. With an argument, it leaves out the barrier.
#include <hip/hip_runtime.h>

#include <cstdio>

constexpr int kCount = 128;

__global__ void reverse(int* data, bool has_barrier) {
  __shared__ int tile[kCount];
  tile[threadIdx.x] = data[threadIdx.x];
  if (has_barrier) __syncthreads();
  data[threadIdx.x] = tile[kCount - 1 - threadIdx.x];
}

int main(int argc, char**) {
  int* data;
  if (hipMallocManaged(&data, kCount * sizeof(int)) != hipSuccess) return 1;
  for (int i = 0; i < kCount; ++i) data[i] = i;
  reverse<<<1, kCount>>>(data, argc == 1);
  if (hipGetLastError() != hipSuccess || hipDeviceSynchronize() != hipSuccess) return 1;
  std::printf("%d %d ... %d\n", data[0], data[1], data[kCount - 1]);
  return hipFree(data) != hipSuccess;
}
