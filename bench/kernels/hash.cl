// Integer hashing in registers.
kernel void hash(global uint* out, int rounds) {
  uint h = get_global_id(0);
  for (int i = 0; i < rounds; ++i) {
    h ^= h >> 16;
    h *= 0x85ebca6bu;
    h ^= h >> 13;
    h = rotate(h * 0xc2b2ae35u, 7u) + i;
  }
  out[get_global_id(0)] = h;
}
