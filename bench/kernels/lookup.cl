// Chained lookups at random places of a table in LDS.
kernel void lookup(global const uint* table, global uint* out) {
  local uint staged[1024];
  for (uint i = get_local_id(0); i < 1024; i += get_local_size(0)) staged[i] = table[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  uint x = get_global_id(0) * 2654435761u;
  for (int round = 0; round < 32; ++round) {
    x = staged[x & 1023] ^ staged[(x >> 10) & 1023] ^ (x >> 20) ^ round;
  }
  out[get_global_id(0)] = x;
}
