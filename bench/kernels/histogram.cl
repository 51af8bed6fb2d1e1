// Histogram with local atomics, one per workgroup.
kernel void histogram(global const uint* in, global uint* out) {
  local uint bins[256];
  uint i = get_local_id(0);
  bins[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint k = 0; k < 16; ++k) atomic_inc(&bins[in[get_global_id(0) + k * get_global_size(0)] & 255]);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = bins[i];
}
