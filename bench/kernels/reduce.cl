// Tree reduction: many barriers, with little work and few lanes between them.
kernel void reduce(global const uint* in, global uint* out) {
  local uint sums[256];
  uint i = get_local_id(0);
  sums[i] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint step = get_local_size(0) / 2; step > 0; step /= 2) {
    if (i < step) sums[i] += sums[i + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (i == 0) out[get_group_id(0)] = sums[0];
}
