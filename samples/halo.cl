// Smooths a row of numbers, with a bug that docs/debugging-lds.md hunts down. -D HALO=2 mends it.
#define GROUP 128
#ifndef HALO
#define HALO 0
#endif

kernel void smooth(global const float* in, global float* out) {
  local float tile[GROUP + HALO];
  local float weights[3];
  const int me = get_local_id(0);
  const int at = get_global_id(0);

  if (me < 3) weights[me] = me == 1 ? 0.5f : 0.25f;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = me; i < GROUP + 2; i += GROUP)
    tile[i] = in[at - me + i];
  barrier(CLK_LOCAL_MEM_FENCE);

  float sum = 0;
  for (int k = 0; k < 3; ++k) sum += weights[k] * tile[me + k];
  out[at] = sum;
}
