// Workgroups that meet in global memory, so that host threads do too.

kernel void count(global uint* bins, global ulong* sum) {
  local uint own[4];
  const uint item = get_global_id(0);
  if (get_local_id(0) < 4) own[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint round = 0; round < 8; ++round) atomic_inc(&own[(item + round) % 4]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) < 4) atomic_add(&bins[get_local_id(0)], own[get_local_id(0)]);
  atom_add(sum, (ulong)item);
}

kernel void in_turn(volatile global uint* lock, volatile global uint* total) {
  if (get_local_id(0) != 0) return;
  while (atomic_cmpxchg(lock, 0, 1) != 0) {}
  *total += 1;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_xchg(lock, 0);
}

kernel void print_from_scratch(global const uint* index) {
  uint ones[100];
  for (uint i = 0; i < 100; ++i) ones[i] = i * *index + 1;
  if (get_global_id(0) % 2048 == 0) printf("%u", ones[*index + get_group_id(0) % 100]);
}

kernel void stray(global uint* data) { data[get_global_id(0)] = 1; }
