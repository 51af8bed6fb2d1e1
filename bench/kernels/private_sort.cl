// Insertion sort of a private array, which lives in scratch since its index differs from lane to lane.
kernel void private_sort(global const uint* in, global uint* out) {
  uint keys[40];
  for (int k = 0; k < 40; ++k) {
    uint key = in[get_global_id(0) + k * get_global_size(0)];
    int at = k;
    for (; at > 0 && keys[at - 1] > key; --at) keys[at] = keys[at - 1];
    keys[at] = key;
  }
  out[get_global_id(0)] = keys[get_global_id(0) % 40];
}
