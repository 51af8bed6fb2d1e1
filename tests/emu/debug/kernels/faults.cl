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
  if (get_local_id(0) < 70) barrier(CLK_LOCAL_MEM_FENCE);
  out[get_local_id(0)] = 1;
}
