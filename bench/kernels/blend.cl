// Vectors of bytes and shorts, with conversions and saturation.
kernel void blend(global const uchar4* front, global const uchar4* back, global uchar4* out) {
  size_t i = get_global_id(0);
  ushort4 a = convert_ushort4(front[i]), b = convert_ushort4(back[i]);
  ushort4 mixed = (a * a.w + b * (ushort)(255 - a.w)) >> (ushort)8;
  out[i] = add_sat(convert_uchar4(mixed), (uchar4)(8, 4, 2, 0));
}
