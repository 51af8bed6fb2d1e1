// A count and a maximum for each bin, by atomics on global memory.
kernel void global_atomics(global const uint* in, global uint* bins, uint count) {
  uint key = in[get_global_id(0)], bin = key % count;
  atomic_inc(&bins[2 * bin]);
  atomic_max(&bins[2 * bin + 1], key);
}
