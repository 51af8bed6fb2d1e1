// Linked with faulty.hip, which has a `mark` of its own.
#include <hip/hip_runtime.h>

__device__ int calls = 40;

__global__ void call(int* out) { *out = ++calls; }
__global__ void recall(int* out) { *out = calls; }

static __global__ void mark(int* out) { *out = 2; }

int main() { mark<<<1, 1>>>(nullptr); }
