// A 5 by 5 box filter that reads single bytes through a sampler.
const sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void image_box(read_only image2d_t in, global float* out) {
  int x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int j = -2; j <= 2; ++j) {
    for (int i = -2; i <= 2; ++i) sum += read_imagef(in, nearest, (int2)(x + i, y + j)).x;
  }
  out[y * get_global_size(0) + x] = sum;
}
