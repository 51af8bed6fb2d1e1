; It runs until someone clears s9.
  s_mov_b32 s9, 1
again:
  s_cmp_eq_u32 s9, 0
  s_cbranch_scc0 again
  s_trap 2
