// Each bug is on a line that ends in the kind of its finding.
#include <hip/hip_runtime.h>

constexpr int kItems = 128;

namespace tiles {

template <class T>
__global__ void forget_barrier(const T* in, T* out) {
  __shared__ T tile[kItems];
  tile[threadIdx.x] = in[threadIdx.x];
  out[threadIdx.x] = tile[kItems - 1 - threadIdx.x];  // lds-race
}
template __global__ void forget_barrier<int>(const int*, int*);
template __global__ void forget_barrier<float>(const float*, float*);

}  // namespace tiles

// Clang 15 puts `upper` first, and later ones `lower`. Either way the last thread strays into `spare`, or on.
__global__ void stray(const int* in, int* out) {
  __shared__ int upper[kItems];
  __shared__ int lower[kItems];
  __shared__ int spare[kItems / 2];
  const int t = threadIdx.x;
  upper[t] = in[t];
  lower[t] = -in[t];
  if (t < kItems / 2) spare[t] = 1000 + t;
  __syncthreads();
  const int next = upper[t + 1];  // lds-out-of-range
  out[t] = next + lower[kItems - 1 - t] + spare[t / 2];
}

__global__ void count(int* totals) {
  atomicAdd(&totals[threadIdx.x], 1);  // global-out-of-range
}

__global__ __launch_bounds__(64) void narrow(float2* out) {
  const float2 pair = make_float2(threadIdx.x, 0.5f);
  out[threadIdx.x] = pair;
}

__global__ void print_and_race(int* out) {
  __shared__ int tile[kItems];
  tile[threadIdx.x] = threadIdx.x;
  if (threadIdx.x % 64 == 0) printf("here\n");
  if (threadIdx.x >= 64) out[threadIdx.x] = tile[kItems - 1 - threadIdx.x];  // lds-race, after printf
}

__global__ void use_unset(int* out, bool prints) {
  __shared__ int tile[kItems];
  tile[out[0]] = 1;
  __syncthreads();
  const int unset = tile[out[1] + 1];
  if (!prints) out[2] = unset;
  if (prints) printf("%d\n", unset);
}

struct Padded {
  int key;
  double value;
};

// The tile's padding is never set, and is copied with the rest.
__global__ void copy_padded(Padded* out) {
  __shared__ Padded tile[kItems];
  tile[threadIdx.x].key = threadIdx.x;
  tile[threadIdx.x].value = 0.5;
  __syncthreads();
  out[threadIdx.x] = tile[kItems - 1 - threadIdx.x];
}

static __global__ void mark(int* out) { *out = 1; }
void launch_first_mark(int* out) { mark<<<1, 1>>>(out); }
