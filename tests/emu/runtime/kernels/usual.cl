// Kernels of the usual kinds. opencl_kernels_test.cpp works out their results on the host.

#define TILE 8

__kernel void sgemm(__global const float* a, __global const float* b, __global float* c, int n) {
  __local float a_tile[TILE][TILE];
  __local float b_tile[TILE][TILE];
  const int x = get_local_id(0), y = get_local_id(1);
  const int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int first = 0; first < n; first += TILE) {
    a_tile[y][x] = a[row * n + first + x];
    b_tile[y][x] = b[(first + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; ++k) sum += a_tile[y][k] * b_tile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}

__kernel void scan(__global uint* data, __local uint* sums) {
  const uint item = get_local_id(0);
  sums[item] = data[get_global_id(0)];
  for (uint step = 1; step < get_local_size(0); step *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint left = item >= step ? sums[item - step] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[item] += left;
  }
  data[get_global_id(0)] = sums[item];
}

__kernel void bitonic_sort(__global int* data) {
  __local int keys[128];
  const uint item = get_local_id(0);
  keys[item] = data[item];
  for (uint size = 2; size <= 128; size *= 2) {
    for (uint gap = size / 2; gap != 0; gap /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      const int mine = keys[item], other = keys[item ^ gap];
      barrier(CLK_LOCAL_MEM_FENCE);
      keys[item] = ((item & size) == 0) == ((item & gap) == 0) ? min(mine, other) : max(mine, other);
    }
  }
  data[item] = keys[item];
}

__kernel void histogram(__global const uchar* data, __global uint* counts) {
  __local uint bins[16];
  const uint item = get_local_id(0);
  if (item < 16) bins[item] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&bins[data[get_global_id(0)] >> 4]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < 16) atomic_add(&counts[item], bins[item]);
}

__constant short weights[3][3] = {{1, -2, 3}, {-4, 5, -6}, {7, -8, 9}};

__kernel void stencil(__global const short* in, __global int* out) {
  const int width = get_global_size(0), height = get_global_size(1);
  const int x = get_global_id(0), y = get_global_id(1);
  int sum = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      sum += weights[dy + 1][dx + 1] * in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
    }
  }
  out[y * width + x] = sum;
}

__kernel void collatz(__global uint* steps) {
  uint count = 0;
  for (uint n = get_global_id(0); n != 1; ++count) {
    if (n % 2 == 0) {
      n /= 2;
    } else {
      n = 3 * n + 1;
    }
  }
  steps[get_global_id(0) - get_global_offset(0)] = count;
}

__attribute__((noinline)) void rotate_left(uint* values, uint count) {
  const uint first = values[0];
  for (uint i = 1; i < count; ++i) values[i - 1] = values[i];
  values[count - 1] = first;
}

__kernel void private_array(__global uint* data) {
  const uint id = get_global_id(0);
  uint values[40];
  for (uint i = 0; i < 40; ++i) values[i] = id * i;
  rotate_left(values, 40);
  data[id] = values[data[id] % 40];
}

__kernel void wide_integers(__global ulong* data, ulong divisor) {
  const ulong x = data[get_global_id(0)];
  data[get_global_id(0)] = (x * 0x9e3779b97f4a7c15UL >> (x & 31)) / divisor + (ulong)((long)x % 1000003);
}

__kernel void doubles(__global double* data, double scale) {
  const double x = data[get_global_id(0)];
  data[get_global_id(0)] = fma(x, scale, floor(x * 10)) / sqrt(x + 1);
}

typedef struct {
  char tag;
  int count;
} Pair;

__kernel void shape(__global uint* out, char small, float3 vector, Pair pair) {
  __global uint* mine = out + 8 * (get_global_id(0) + get_global_size(0) * (get_global_id(2) - get_global_offset(2)));
  mine[0] = get_work_dim();
  mine[1] = get_local_size(0);
  mine[2] = get_num_groups(0);
  mine[3] = get_group_id(2);
  mine[4] = get_global_id(2);
  mine[5] = small;
  mine[6] = vector.z;
  mine[7] = pair.tag + pair.count;
}
