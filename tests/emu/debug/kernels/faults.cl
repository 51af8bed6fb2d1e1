kernel void stray(global int* out, int stride) {
  int id = get_global_id(0);
  out[id * stride] = id;
}

kernel void spin(global volatile int* flag) {
  while (*flag == 0) {
  }
}

kernel void plane(global int* out) {
  int x = get_global_id(0), y = get_global_id(1);
  out[y * 32 + x] = 100 * y + x;
}

kernel void lonely(global int* out) {
  if (get_local_id(0) >= 70) return; else barrier(CLK_LOCAL_MEM_FENCE);
  out[get_local_id(0)] = 1;
}

kernel void hoist(global int* a, local int* copy) {
  local int twice[64];
  int me = get_local_id(0);
  copy[me] = a[get_global_id(0)];
  twice[me] = 2 * me;
  barrier(CLK_LOCAL_MEM_FENCE);
  a[get_global_id(0)] = copy[63 - me] + twice[me];
}

kernel void apart(global int* out) {
  if (get_local_id(0) < 64) {
    barrier(CLK_LOCAL_MEM_FENCE);
  } else {
    out[0] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
