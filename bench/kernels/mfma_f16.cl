// C = A times the transpose of B, from halves, on the matrix cores. A workgroup makes 128 by 128 results, and each of its
// four waves 2 by 2 blocks of 32 by 32.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void mfma_f16(global const half4* a, global const half4* b, global float* c, int n) {
  local half4 a_tile[128][9], b_tile[128][9];
  int item = get_local_id(0), lane = item % 32, side = item / 32 % 2;
  int top = get_group_id(1) * 128, left = get_group_id(0) * 128, down = item / 128 * 64, across = item / 64 % 2 * 64;
  float16 sums[2][2] = {{0, 0}, {0, 0}};
  for (int t = 0; t < n / 4; t += 8) {
    for (int row = item / 8; row < 128; row += 32) {
      a_tile[row][item % 8] = a[(top + row) * (n / 4) + t + item % 8];
      b_tile[row][item % 8] = b[(left + row) * (n / 4) + t + item % 8];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 8; k += 2) {
      for (int i = 0; i < 2; ++i) {
        for (int j = 0; j < 2; ++j) {
          sums[i][j] = __builtin_amdgcn_mfma_f32_32x32x8f16(a_tile[down + 32 * i + lane][k + side],
                                                            b_tile[across + 32 * j + lane][k + side], sums[i][j], 0, 0, 0);
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = 0; i < 2; ++i) {
    for (int j = 0; j < 2; ++j) {
      global float* block = c + (top + down + 32 * i + 4 * side) * n + left + across + 32 * j + lane;
      for (int e = 0; e < 16; ++e) block[(e / 4 * 8 + e % 4) * n] = sums[i][j][e];
    }
  }
}
