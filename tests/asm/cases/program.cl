// Makes a compiler write most kinds of directive: calls, constant tables, pointers in data, LDS, a stack.
__constant int squares[] = {0, 1, 4, 9, 16, 25, 36, 49};
__constant double weights[] = {0.1, -2.5e300, 3};
__constant char zeros[100] = {0};
__constant char* __constant names[] = {"one\n", "t\"w\\o", "\xff; // three"};

__attribute__((noinline)) int depth(int n) { return n < 2 ? squares[n & 7] : depth(n - 1) * depth(n - 2) + n; }
__attribute__((noinline)) static float halve(float x) { return x * 0.5f + 1e-3f; }
__attribute__((weak)) int replaceable(int n) { return n ^ 0x12345; }

__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void calls(__global int* out, float x, __constant int* in) {
  const int i = __builtin_amdgcn_workitem_id_x();
  int stack[40];
  for (int k = 0; k < 40; ++k) stack[k] = in[k] + zeros[k + i];
  out[i] = depth(stack[in[i] % 40]) + (int)halve(x) + names[i % 3][i & 1] + replaceable(i);
}

__kernel void null(__global double* restrict y, __local double* no, const long on) {
  __local double tile[64];
  const int i = __builtin_amdgcn_workitem_id_x();
  tile[i] = weights[i % 3] * no[i];
  __builtin_amdgcn_s_barrier();
  y[i] = tile[63 - i] / on;
}
