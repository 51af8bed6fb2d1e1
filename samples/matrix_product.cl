// A tiled product on the matrix cores of gfx908 and later, with an LDS bank conflict; and its twin with none.
//   gcnemu profile samples/matrix_product.toml --html profile.html
// c = a b, all `size` by `size`. b is stored by columns, so that both factors run along k.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define SIDE 32    // A workgroup computes 32 by 32 of c, and each of its four waves 16 by 16.
#define CHUNKS 16  // A row of a tile has 16 chunks of four halves: 128 bytes, one round of 32 banks.
#define TILE_KERNEL kernel __attribute__((reqd_work_group_size(256, 1, 1)))

// Chunk n of row r is kept at n ^ (r & swizzle).
static void multiply(global const half4* a, global const half4* b, global float* c, uint size,
                     local half4 left[SIDE][CHUNKS], local half4 right[SIDE][CHUNKS], uint swizzle) {
  uint item = get_local_id(0), lane = item % 64, wave = item / 64;
  uint top = get_group_id(1) * SIDE, edge = get_group_id(0) * SIDE;
  // Lane l gives row l % 16 of A and that column of B, for four k from 4 * (l / 16) on.
  uint i = wave / 2 * 16 + lane % 16, j = wave % 2 * 16 + lane % 16;
  float4 sum = 0;
  for (uint start = 0; start < size / 4; start += CHUNKS) {
    for (uint row = item / CHUNKS; row < SIDE; row += 256 / CHUNKS) {
      uint chunk = item % CHUNKS;
      left[row][chunk ^ (row & swizzle)] = a[(top + row) * size / 4 + start + chunk];
      right[row][chunk ^ (row & swizzle)] = b[(edge + row) * size / 4 + start + chunk];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint step = 0; step < CHUNKS; step += 4) {
      uint chunk = (step + lane / 16) ^ (lane & swizzle);
      sum = __builtin_amdgcn_mfma_f32_16x16x16f16(left[i][chunk], right[j][chunk], sum, 0, 0, 0);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  // It gets column l % 16 of the result, for four rows from 4 * (l / 16) on.
  for (uint n = 0; n < 4; ++n) c[(top + wave / 2 * 16 + lane / 16 * 4 + n) * size + edge + j] = sum[n];
}

// Sixteen lanes read the same chunk of sixteen rows, and all of those lie in the same two banks.
TILE_KERNEL void product(global const half4* a, global const half4* b, global float* c, uint size) {
  local half4 left[SIDE][CHUNKS], right[SIDE][CHUNKS];
  multiply(a, b, c, size, left, right, 0);
}

// Each row keeps its chunks in another order. Unlike padding, that takes no more LDS.
TILE_KERNEL void product_swizzled(global const half4* a, global const half4* b, global float* c, uint size) {
  local half4 left[SIDE][CHUNKS], right[SIDE][CHUNKS];
  multiply(a, b, c, size, left, right, CHUNKS - 1);
}

// For the golden test, whose small whole numbers give exact sums.
kernel void count_wrong(global const half* a, global const half* b, global const float* c,
                        global const float* twin, global uint* count) {
  uint j = get_global_id(0), i = get_global_id(1), size = get_global_size(0);
  float sum = 0;
  for (uint k = 0; k < size; ++k) sum += (float)a[i * size + k] * (float)b[j * size + k];
  if (c[i * size + j] != sum || twin[i * size + j] != sum) atomic_inc(count);
}
