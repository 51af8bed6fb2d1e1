// Each workgroup adds up its values in LDS, whose size the host chooses.
kernel void sum(global const uint* values, global uint* sums, local uint* tile) {
  const size_t me = get_local_id(0);
  tile[me] = values[get_global_id(0)];
  for (size_t half_size = get_local_size(0) / 2; half_size > 0; half_size /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < half_size) tile[me] += tile[me + half_size];
  }
  if (me == 0) sums[get_group_id(0)] = tile[0];
}
