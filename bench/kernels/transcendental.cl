// The accurate library functions, as the device library builds them from the hardware's estimates.
kernel void transcendental(global const float* in, global float* out) {
  float x = fabs(in[get_global_id(0)]) + 0.5f;
  out[get_global_id(0)] = exp(-x) * sin(3 * x) + log(x + 1) / sqrt(x) + pow(x, 1.7f);
}
