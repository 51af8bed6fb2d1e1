// Kernels that call the host.
#include <hip/hip_runtime.h>

#include <cassert>

__global__ void formats(int* length) {
  *length = printf("%s %d %u %#x %lld %c|%5.2f|%-10.3e|%*d|%.*s|%hd|%zu|%p|%%\n", "text", -3, 4000000000U, 255,
                   -5000000000LL, 'z', 1.5f, 1234.5, 4, 7, 2, "abc", short(-2), sizeof(long), (void*)nullptr);
}

// The work before the call is enough for the emulator to start its threads.
__global__ void greet(unsigned* out, int rounds) {
  unsigned value = threadIdx.x;
  for (int i = 0; i < rounds * (1 + blockIdx.x % 3); ++i) value = value * value + 1;
  out[blockIdx.x * blockDim.x + threadIdx.x] = value;
  if (threadIdx.x % 50 == 0) printf("block %d thread %d\n", int(blockIdx.x), int(threadIdx.x));
}

__global__ void insist(int* out, unsigned limit) {
  assert(threadIdx.x < limit);
  out[blockIdx.x * blockDim.x + threadIdx.x] = 1;
}

__global__ void allocate(int** blocks, size_t count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  blocks[i] = static_cast<int*>(malloc(count * sizeof(int)));
  if (blocks[i] != nullptr) blocks[i][count - 1] = i;
}

__global__ void release(int** blocks, size_t index, int* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = blocks[i] != nullptr ? blocks[i][index] : -1;
  free(blocks[i]);
}

extern "C" __device__ void __ockl_grid_sync();

__global__ void rotate(int* cells, int* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  cells[i] = i;
  __ockl_grid_sync();
  out[i] = cells[(i + blockDim.x) % (gridDim.x * blockDim.x)];
}
