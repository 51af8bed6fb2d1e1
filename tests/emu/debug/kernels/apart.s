; The two waves wait at different barriers.
  v_cmp_gt_u32 vcc, 64, v0
  s_cbranch_vccz second
  s_barrier
  s_endpgm
second:
  s_barrier
  s_endpgm
