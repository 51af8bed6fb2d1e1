typedef struct {
  int count;
  float2 sum;
} Cell;

enum Side { LEFT, RIGHT };

int twice(int value) {
  int doubled = value * 2;
  return doubled;
}

__attribute__((noinline)) int mix_in(__local int* row, int index) {
  int own = row[index];
  return twice(own) + 1;
}

__kernel void variables(__global int* out, __local float* extra, int bias, float4 weights) {
  __local uchar flags[3];
  __local int tile[128];
  __local Cell cells[2];
  int id = get_local_id(0);
  int trio[3] = {id, id + 1, bias};
  float half_id = id * 0.5f;
  enum Side side = id < 64 ? LEFT : RIGHT;
  tile[id] = id + bias;
  extra[id] = half_id * weights.y;
  if (id < 2) {
    cells[id].count = id + 7;
    cells[id].sum = (float2)(half_id, 2.5f);
    flags[id] = id + 1;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  int mixed = mix_in(tile, 127 - id);
  out[get_global_id(0)] = mixed + trio[id % 3] + cells[side].count + cells[side].sum.y + flags[side] + extra[127 - id];
}
