// A signed byte is read as unsigned. LLVM folds both extractions into one SDWA selection, with the sign.
// Reduced from a random kernel.
#pragma OPENCL FP_CONTRACT OFF
#define INLINE static inline __attribute__((overloadable, always_inline))
INLINE float tidy(float x) { return fabs(x) < 0x1p-100f ? 0 : x; }
INLINE double tidy(double x) { return x == 0 ? 0 : x; }
INLINE ulong bits(float x) { return x != x ? 1 : as_uint(x); }
INLINE ulong bits(double x) { return x != x ? 1 : as_ulong(x); }
#define BITS(T, U) INLINE ulong bits(T x) { return as_##U(x); }
BITS(char, uchar) BITS(uchar, uchar) BITS(short, ushort) BITS(ushort, ushort) BITS(int, uint) BITS(uint, uint)
BITS(long, ulong) BITS(ulong, ulong) BITS(uchar4, uint) BITS(short2, uint) BITS(ushort2, uint)
#define DIVISOR(T, x) ({ const T divisor = (x); divisor == 0 || divisor == (T)-1 ? (T)7 : divisor; })
__attribute__((noinline)) ulong stir(ulong x, ulong y) { return (x ^ x >> 29) * 0x9e3779b97f4a7c15 + y; }
__attribute__((reqd_work_group_size(128, 1, 1)))
kernel void k(global const ulong4* restrict inputs, global ulong* restrict results) {
local uint counters[4];
const uint item = get_local_id(0);
const ulong4 mine = inputs[get_global_id(0)], ours = inputs[get_group_id(0)];
ulong sum = 0, own[8] = {mine.x, mine.y, mine.z};
if (item < 4) counters[item] = 0;
char a_char = (char)mine.x, b_char = (char)mine.y, u_char = (char)ours.z;
const char k_char = (char)ours.w;
uchar a_uchar = (uchar)mine.x, b_uchar = (uchar)mine.y, u_uchar = (uchar)ours.z;
const uchar k_uchar = (uchar)ours.w;
ushort a_ushort = (ushort)mine.x, b_ushort = (ushort)mine.y, u_ushort = (ushort)ours.z;
float a_float = (float)(int)mine.x / 0x101, b_float = (float)(int)mine.y / 0x31, u_float = (float)(int)ours.z / 0x71;
double a_double = (double)(int)mine.x / 0x01, b_double = (double)(int)mine.y / 0x151, u_double = (double)(int)ours.z / 0x81;
const double k_double = (double)(int)ours.w / 0x141;
uchar4 a_uchar4 = as_uchar4((uint)mine.x), b_uchar4 = as_uchar4((uint)mine.y), u_uchar4 = as_uchar4((uint)ours.z);
for (uint i = 0, end = bits((uchar)((uint)b_uchar + (uint)k_uchar)) % 5; i < end; ++i) {
if ((a_ushort < b_ushort)) {
}
}
barrier(CLK_LOCAL_MEM_FENCE);a_char = (char)((char)((uint)b_char * (uint)b_char + (uint)a_char) % DIVISOR(char, (char)((uint)a_char << b_char)));
own[bits(tidy(a_double * k_double)) % 8] = bits((uchar)((uchar)abs((uchar)(u_uchar | 1)) & (uchar)upsample((ushort)b_uchar, (ushort)b_uchar))); sum += own[bits(add_sat((char)(b_char ^ k_char), (char)(a_char ^ u_char))) % 8];
if ((b_float <= ((float)8))) {
atomic_max(&counters[2], (uint)bits(min((u_uchar4 >> a_uchar4), max(a_uchar4, b_uchar4)))); atomic_xor(&counters[3], (uint)bits(b_uchar4));
a_double = fmin(fmax(tidy(k_double * k_double), (double)0), (double)1); sum = sum * 31 + bits(b_double);
}
barrier(CLK_LOCAL_MEM_FENCE);
results += 16 * get_global_id(0);
*results++ = bits(a_char) * 3 + bits(b_char) + bits(u_char);
results[0] = sum; results[1] = own[item % 8]; results[2] = counters[item % 4];
}
