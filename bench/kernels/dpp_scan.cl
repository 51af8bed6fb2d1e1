// Inclusive scan of each 64 values with DPP, as rocPRIM does it. Devices without DPP go through local memory.
kernel void dpp_scan(global const uint* in, global uint* out) {
  uint sum = in[get_global_id(0)];
#if defined(__GFX8__) || defined(__GFX9__)
#define ADD_MOVED(control, rows) sum += __builtin_amdgcn_update_dpp(0u, sum, control, rows, 0xf, false)
  ADD_MOVED(0x111, 0xf);  // row_shr:1
  ADD_MOVED(0x112, 0xf);  // row_shr:2
  ADD_MOVED(0x114, 0xf);  // row_shr:4
  ADD_MOVED(0x118, 0xf);  // row_shr:8
  ADD_MOVED(0x142, 0xa);  // row_bcast:15
  ADD_MOVED(0x143, 0xc);  // row_bcast:31
#else
  local uint sums[256];
  uint i = get_local_id(0);
  sums[i] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (i % 64 == 0) {
    for (uint k = 1; k < 64; ++k) sums[i + k] = sum += sums[i + k];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  sum = sums[i];
#endif
  out[get_global_id(0)] = sum;
}
