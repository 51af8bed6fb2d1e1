// A 5 by 5 filter with clamped edges. Neither the picture nor the workgroup has a side that is a power of two.
kernel void convolve(global const float* in, constant float* weights, global float* out, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int j = 0; j < 5; ++j) {
    int row = clamp(y + j - 2, 0, height - 1) * width;
    for (int i = 0; i < 5; ++i) sum += weights[5 * j + i] * in[row + clamp(x + i - 2, 0, width - 1)];
  }
  out[y * width + x] = sum;
}
