// A continued fraction in double precision: little else than divisions.
kernel void divide_double(global const double* in, global double* out) {
  double x = in[get_global_id(0)], value = 1;
  for (int k = 16; k > 0; --k) value = k + x / value;
  out[get_global_id(0)] = value;
}
