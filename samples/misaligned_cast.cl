// A pointer to float16 promises an address that is a multiple of 64. Where that is not so, the result depends
// on the instructions that the compiler happens to pick. vload16 asks only for the alignment of a float.
//
//   gcnemu run misaligned_cast.cl --local 1 --arg buf:f32:64:iota --arg buf:f32:16 --kernel by_cast --check
//   gcnemu run misaligned_cast.cl --local 1 --arg buf:f32:64:iota --arg buf:f32:16 --kernel by_vload --check

__kernel void by_cast(__global float* p, __global float16* out) {
  *out = *(__global float16*)(p + 17);
}

__kernel void by_vload(__global float* p, __global float16* out) {
  *out = vload16(0, p + 17);  // The fix.
}
