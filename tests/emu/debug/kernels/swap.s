; Each work-item stores its id in LDS, and reads that of its mirror image.
  s_mov_b32 m0, -1
  v_lshlrev_b32 v1, 2, v0
  ds_write_b32 v1, v0
  s_waitcnt lgkmcnt(0)
  s_barrier
  v_xor_b32 v1, 508, v1
  ds_read_b32 v2, v1
  s_waitcnt lgkmcnt(0)
  s_mov_b32 s9, 0
loop:
  s_add_u32 s9, s9, 1
  s_cmp_lt_u32 s9, 5
  s_cbranch_scc1 loop
  v_cvt_f32_u32 v3, v2
  s_mov_b64 exec, 0xff
  v_mul_f32 v3, 0.5, v3
  s_endpgm
