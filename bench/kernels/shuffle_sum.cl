// The sum of each 64 values, by the shuffles of HIP's __shfl_xor. Devices without them go through local memory.
kernel void shuffle_sum(global const uint* in, global uint* out) {
  uint i = get_local_id(0), value = in[get_global_id(0)], sum = value;
#if defined(__GFX8__) || defined(__GFX9__)
  for (uint distance = 32; distance > 0; distance /= 2) sum += __builtin_amdgcn_ds_bpermute(4 * (i ^ distance), sum);
#else
  local uint sums[256];
  sums[i] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (i % 64 == 0) {
    for (uint k = 1; k < 64; ++k) sum += sums[i + k];
    sums[i] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  sum = sums[i & ~63u];
#endif
  out[get_global_id(0)] = sum - value;
}
