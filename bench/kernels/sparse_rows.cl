// A sparse matrix times a vector, a row for each work-item: short loops whose lengths differ from lane to lane.
kernel void sparse_rows(global const uint* starts, global const uint* columns, global const float* values,
                        global const float* x, global float* y, uint rows) {
  uint row = get_global_id(0);
  if (row >= rows) return;
  float sum = 0;
  for (uint k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
  y[row] = sum;
}
