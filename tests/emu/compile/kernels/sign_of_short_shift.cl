// LLVM folds a 16-bit arithmetic shift, whose upper half is 0, into an SDWA sext of 32 bits.
// Reduced from a random kernel.
__kernel void k(__global const uint* in, __global uint* out, uint rounds) {
  __local uint t[256];
  uint g = get_global_id(0), l = get_local_id(0), a = in[g], b = in[g ^ 1], c = g, d = rounds;
  d += (uint)((uchar)((uint)(convert_int_sat(ceil(fma((float)(int)(c), (float)0.375f, (float)(c)))))) /
              (uchar)(((uint)((uchar)(c) / (uchar)((a & 63) + 1)) & 63) + 1));
  t[l] = a ^ b;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = (uint)((ulong)(c) < (ulong)(b) ? d : ~d) & 3; i; i--) {
    a += (uint)((uint)((long)(c) / (long)((a & 63) + 1)) - (uint)(as_ulong((double)(7u) / ((double)(d) + 1.0)) >> 7));
    for (uint i = (uint)(clz((short)(a))) & 3; i; i--) {
      d += (uint)(((ulong)(uint)(as_ulong((double)(c) / ((double)(a) + 1.0)) >> 7) *
                       (uint)(((ulong)d * a << (d & 63)) >> 29)
                   << (a & 63)) >>
                  29);
      if (a % 7 == 0) break;
    }
    if (a % 7 == 0) break;
  }
  for (uint i = (uint)((uchar)(4u) % (uchar)((d & 63) + 1)) & 3; i; i--) {
    if ((uint)(mad24(721u >> 8, d >> 8, 1u)) & 4) {
      d += (uint)(clz((ushort)((uint)(add_sat((char)(3u), (char)(c))))));
    } else {
    }
    if (a % 7 == 0) break;
  }
  out[g] = a + 3 * b + 5 * c + 7 * d;
}
