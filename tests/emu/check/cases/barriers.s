; ../case_file.hpp explains the format.
=== A wave ends early | local=128 | barrier-divergence:note | wave 1 ended
  v_cmp_gt_u32 vcc, 64, v0
- s_cbranch_vccz done
  s_barrier <<
 done:
  s_endpgm <<
=== In assembly, waves may meet at different barriers | local=128
  v_cmp_gt_u32 vcc, 64, v0
  s_cbranch_vccz second
  s_barrier
  s_endpgm
 second:
  s_barrier
=== In assembly, a barrier ignores EXEC | local=128
  s_mov_b64 exec, 1
  s_barrier
  s_mov_b64 exec, -1
  s_barrier
