// Reads of global memory at random places.
kernel void gather(global const uint* indices, global const uint* table, global uint* out, uint mask) {
  size_t i = get_global_id(0);
  uint sum = 0;
  for (uint k = 0; k < 4; ++k) sum += table[indices[i + k * get_global_size(0)] & mask];
  out[i] = sum;
}
