#include <hip/hip_runtime.h>

__device__ int base;

extern "C" __global__ void add_base(int* data, int factor) { data[threadIdx.x] = data[threadIdx.x] * factor + base; }
