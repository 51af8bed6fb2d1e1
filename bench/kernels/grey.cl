// Bytes: three are read for each one written, in rows whose length is odd.
kernel void grey(global const uchar* rgb, global uchar* out, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  global const uchar* pixel = rgb + 3 * (y * width + x);
  out[y * width + x] = (77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2] + 128) >> 8;
}
