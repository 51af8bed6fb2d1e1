// Inclusive scan of each workgroup, with two barriers per step.
kernel void scan(global const uint* in, global uint* out) {
  local uint sums[256];
  uint i = get_local_id(0);
  sums[i] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint step = 1; step < 256; step *= 2) {
    uint left = i >= step ? sums[i - step] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[i] += left;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = sums[i];
}
