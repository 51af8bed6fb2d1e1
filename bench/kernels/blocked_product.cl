// A matrix product as libraries write it: vector loads through LDS, and 4 by 4 results in each work-item's registers.
kernel void blocked_product(global const float4* a_transposed, global const float4* b, global float4* c, int n) {
  local float4 a_tile[16][16], b_tile[16][16];
  int x = get_local_id(0), y = get_local_id(1), pitch = n / 4;
  float4 sums[4] = {0, 0, 0, 0};
  for (int t = 0; t < n; t += 16) {
    a_tile[y][x] = a_transposed[(t + y) * pitch + get_group_id(1) * 16 + x];
    b_tile[y][x] = b[(t + y) * pitch + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; ++k) {
      float4 left = a_tile[k][y], right = b_tile[k][x];
      sums[0] += left.x * right;
      sums[1] += left.y * right;
      sums[2] += left.z * right;
      sums[3] += left.w * right;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = 0; i < 4; ++i) c[(4 * get_global_id(1) + i) * pitch + get_global_id(0)] = sums[i];
}
