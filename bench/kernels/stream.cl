// The shortest kernel that programs have, in workgroups of one wave, with a last one that is partly idle.
kernel void stream(global const int* in, global int* out, int n) {
  int i = get_global_id(0);
  if (i < n) out[i] = 3 * in[i] + 1;
}
