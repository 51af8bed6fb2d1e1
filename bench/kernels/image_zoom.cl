// Doubles the size of a picture with the linear filter. Its weights are quarters, which every device has exactly.
const sampler_t linear = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

kernel void image_zoom(read_only image2d_t in, global float4* out) {
  int x = get_global_id(0), y = get_global_id(1);
  float2 place = (float2)(x + 0.5f, y + 0.5f) / (float2)(get_global_size(0), get_global_size(1));
  out[y * get_global_size(0) + x] = read_imagef(in, linear, place);
}
