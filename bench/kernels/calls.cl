// Functions that are not inlined, one of them called by only some lanes. PoCL inlines them all the same.
__attribute__((noinline)) uint scramble(uint x, uint key) {
  for (uint i = 0; i < 6; ++i) x = (rotate(x * 0x9e3779b1u, 11u + i) ^ key) + (x >> 7);
  return x;
}

__attribute__((noinline)) uint step_twice(uint x, uint key) {
  x = scramble(x, key);
  return x & 4 ? scramble(x, ~key) + 1 : x;
}

kernel void calls(global const uint* in, global uint* out, int rounds) {
  uint x = in[get_global_id(0)];
  for (int i = 0; i < rounds; ++i) x = step_twice(x, i);
  out[get_global_id(0)] = x;
}
