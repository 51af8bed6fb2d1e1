// A transpose with a 32-way LDS bank conflict, and its twin with none. See them with
//   gcnemu profile samples/bank_conflicts.toml --html profile.html
#define SIDE 32
#define TILE_KERNEL kernel __attribute__((reqd_work_group_size(SIDE, SIDE, 1)))

// LDS has 32 banks, a dword each. Rows of 32 dwords put a whole column in one bank.
TILE_KERNEL void transpose(global const uint* in, global uint* out, uint size) {
  local uint tile[SIDE][SIDE];
  uint x = get_local_id(0), y = get_local_id(1);
  uint left = get_group_id(0) * SIDE, top = get_group_id(1) * SIDE;
  tile[y][x] = in[(top + y) * size + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  uint value = tile[x][y];
  out[(left + y) * size + top + x] = value;
}

// One more dword in each row moves a column on by one bank from row to row.
TILE_KERNEL void transpose_padded(global const uint* in, global uint* out, uint size) {
  local uint tile[SIDE][SIDE + 1];
  uint x = get_local_id(0), y = get_local_id(1);
  uint left = get_group_id(0) * SIDE, top = get_group_id(1) * SIDE;
  tile[y][x] = in[(top + y) * size + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  uint value = tile[x][y];
  out[(left + y) * size + top + x] = value;
}

// For the golden test: counts the elements that are not where a transpose of 0, 1, 2... puts them.
kernel void count_misplaced(global const uint* matrix, global uint* count) {
  uint x = get_global_id(0), y = get_global_id(1), size = get_global_size(0);
  if (matrix[y * size + x] != x * size + y) atomic_inc(count);
}
