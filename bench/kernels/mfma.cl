// C = A times the transpose of B, on the matrix cores. A workgroup makes 128 by 128 results, and each of its four waves
// 2 by 2 blocks of 32 by 32. A piece is what one lane gives to one instruction, and a tile's rows have PIECES of them.
#ifdef HALVES
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef half4 piece;
#define PIECES 8
#define MFMA __builtin_amdgcn_mfma_f32_32x32x8f16
#else
typedef float piece;
#define PIECES 16
#define MFMA __builtin_amdgcn_mfma_f32_32x32x2f32
#endif

kernel void mfma(global const piece* a, global const piece* b, global float* c, int n) {
  local piece a_tile[128][PIECES + 1], b_tile[128][PIECES + 1];
  int item = get_local_id(0), lane = item % 32, side = item / 32 % 2, pitch = n / vec_step(piece);
  int top = get_group_id(1) * 128, left = get_group_id(0) * 128, down = item / 128 * 64, across = item / 64 % 2 * 64;
  float16 sums[2][2] = {{0, 0}, {0, 0}};
  for (int t = 0; t < pitch; t += PIECES) {
    for (int row = item / PIECES; row < 128; row += 256 / PIECES) {
      a_tile[row][item % PIECES] = a[(top + row) * pitch + t + item % PIECES];
      b_tile[row][item % PIECES] = b[(left + row) * pitch + t + item % PIECES];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < PIECES; k += 2) {
      for (int i = 0; i < 2; ++i) {
        for (int j = 0; j < 2; ++j) {
          sums[i][j] = MFMA(a_tile[down + 32 * i + lane][k + side], b_tile[across + 32 * j + lane][k + side], sums[i][j], 0, 0, 0);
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
