// Reaches a table, a function, a table of pointers and a variable through the program counter.
constant uint squares[8] = {0, 1, 4, 9, 16, 25, 36, 49};
static constant uint tens[4] = {10, 20, 30, 40};
constant uint* constant tables[2] = {squares + 2, tens};
__attribute__((visibility("default"))) global uint bias = 1000;

__attribute__((noinline)) uint sum_of_squares(uint n) {
  uint sum = 0;
  for (uint i = 0; i < n; ++i) sum += squares[i];
  return sum;
}

kernel void first(global uint* out) { out[0] = tens[out[0] & 3]; }

kernel void calls(global uint* out) {
  uint id = __builtin_amdgcn_workitem_id_x();
  out[id] = sum_of_squares(id) + tables[id & 1][id & 3] + bias;
}
