// Bitonic sort of each workgroup's keys: permuted LDS addresses under an EXEC that follows the data.
kernel void bitonic(global const uint* in, global uint* out) {
  local uint keys[256];
  uint i = get_local_id(0);
  keys[i] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint size = 2; size <= 256; size *= 2) {
    for (uint stride = size / 2; stride > 0; stride /= 2) {
      uint partner = i ^ stride;
      if (partner > i) {
        uint a = keys[i], b = keys[partner];
        if ((a > b) == ((i & size) == 0)) {
          keys[i] = b;
          keys[partner] = a;
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  out[get_global_id(0)] = keys[i];
}
