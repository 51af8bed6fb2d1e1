  v_cvt_f32_u32 v1, v0
  v_mov_b32 v2, 2.0
  v_mov_b32 v4, 0x48403830
  v_mov_b32 v5, 0x3f804020
  s_nop 1
  v_mfma_f32_16x16x4_f32 a[0:3], v1, v2, 1.0
  v_mfma_f32_16x16x32_fp8_fp8 a[4:7], v[4:5], v[4:5], 0
  v_mfma_f32_4x4x1_16b_f32 a[8:11], v1, v1, 0
  s_endpgm
