// 64-bit multiplications and shifts, which GCN builds from 32-bit instructions.
kernel void mix64(global ulong* out, int rounds) {
  ulong state = get_global_id(0), sum = 0;
  for (int i = 0; i < rounds; ++i) {
    ulong z = state += 0x9e3779b97f4a7c15ul;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ul;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebul;
    sum += z ^ (z >> 31);
  }
  out[get_global_id(0)] = sum;
}
