// From image to image: the brightest of three texels, read with no sampler.
kernel void image_dilate(read_only image2d_t in, write_only image2d_t out) {
  int x = get_global_id(0), y = get_global_id(1), last = get_image_width(in) - 1;
  float4 sides = fmax(read_imagef(in, (int2)(max(x - 1, 0), y)), read_imagef(in, (int2)(min(x + 1, last), y)));
  write_imagef(out, (int2)(x, y), fmax(sides, read_imagef(in, (int2)(x, y))));
}
