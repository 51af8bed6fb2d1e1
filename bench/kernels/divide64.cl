// Division of 64-bit integers, for which GCN has no instruction.
kernel void divide64(global const ulong* in, global ulong* out) {
  ulong x = in[2 * get_global_id(0)], divisor = in[2 * get_global_id(0) + 1] >> 20, sum = 0;
  for (int i = 1; i <= 8; ++i) {
    sum += x / (divisor + i);
    x ^= sum * 0x9e3779b97f4a7c15ul % (divisor | 1);
  }
  out[get_global_id(0)] = sum;
}
