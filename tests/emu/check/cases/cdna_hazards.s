; ../case_file.hpp explains the format. Each faulty kernel is one wait state short. The numbers are those of AMD's
; manuals and of llc.
.macro wait_states count
  .rept \count
  s_nop 0
  .endr
.endm
=== A fresh source for an MFMA | on=gfx908,gfx90a,gfx942,gfx950 | hazard | needs 2 wait state
  v_mov_b32 v1, 0 <<
  wait_states 1
+ s_nop 0
  v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[4:7] <<
=== A fresh EXEC for an MFMA | on=gfx908,gfx90a,gfx942,gfx950 | hazard | needs 4 wait state
  v_cmpx_eq_u32 vcc, 0, v0 <<
  wait_states 3
+ s_nop 0
  v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[4:7] <<
=== Reading an f32 product | on=gfx908,gfx942,gfx950 | hazard | needs 10 wait state
  v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[4:7] <<
  wait_states 9
+ s_nop 0
  v_accvgpr_read_b32 v5, a1 <<
=== Reading an f32 product | on=gfx90a | hazard | needs 11 wait state
  v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[4:7] <<
  wait_states 10
+ s_nop 0
  v_accvgpr_read_b32 v5, a1 <<
=== Reading an f16 product | on=gfx908 | hazard | needs 18 wait state
  v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[16:31] <<
  wait_states 17
+ s_nop 0
  v_accvgpr_read_b32 v5, a9 <<
=== Reading an f16 product | on=gfx90a | hazard | needs 19 wait state
  v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[16:31] <<
  wait_states 18
+ s_nop 0
  v_accvgpr_read_b32 v5, a9 <<
=== Reading an f16 product | on=gfx942 | hazard | needs 11 wait state
  v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[16:31] <<
  wait_states 10
+ s_nop 0
  v_accvgpr_read_b32 v5, a9 <<
=== Reading an f16 product | on=gfx950 | hazard | needs 12 wait state
  v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[16:31] <<
  wait_states 11
+ s_nop 0
  v_accvgpr_read_b32 v5, a9 <<
=== Reading the shortest product | on=gfx908 | hazard | needs 4 wait state
  v_mfma_f32_4x4x4f16 a[0:3], v[0:1], v[2:3], a[4:7] <<
  wait_states 3
+ s_nop 0
  v_accvgpr_read_b32 v5, a1 <<
=== Reading the shortest product | on=gfx90a,gfx942,gfx950 | hazard | needs 5 wait state
  v_mfma_f32_4x4x4f16 a[0:3], v[0:1], v[2:3], a[4:7] <<
  wait_states 4
+ s_nop 0
  v_accvgpr_read_b32 v5, a1 <<
=== Storing a product | on=gfx90a | hazard | needs 19 wait state
  v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[16:31] <<
  wait_states 18
+ s_nop 0
  ds_write_b32 v0, a9 <<
=== Storing a product | on=gfx942 | hazard | needs 11 wait state
  v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[16:31] <<
  wait_states 10
+ s_nop 0
  ds_write_b32 v0, a9 <<
=== Storing a product | on=gfx950 | hazard | needs 12 wait state
  v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[16:31] <<
  wait_states 11
+ s_nop 0
  ds_write_b32 v0, a9 <<
=== Overwriting a product | on=gfx908 | hazard | needs 15 wait state
  v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[16:31] <<
  wait_states 14
+ s_nop 0
  v_accvgpr_write_b32 a9, 0 <<
=== Overwriting a product | on=gfx90a | hazard | needs 19 wait state
  v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[16:31] <<
  wait_states 18
+ s_nop 0
  v_accvgpr_write_b32 a9, 0 <<
=== Overwriting a product | on=gfx942 | hazard | needs 11 wait state
  v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[16:31] <<
  wait_states 10
+ s_nop 0
  v_accvgpr_write_b32 a9, 0 <<
=== Overwriting a product | on=gfx950 | hazard | needs 12 wait state
  v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[16:31] <<
  wait_states 11
+ s_nop 0
  v_accvgpr_write_b32 a9, 0 <<
=== Overwriting an addend | on=gfx908 | hazard | needs 13 wait state
  v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[16:31] <<
  wait_states 12
+ s_nop 0
  v_accvgpr_write_b32 a19, 0 <<
=== Overwriting an addend | on=gfx90a | hazard | needs 15 wait state
  v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[16:31] <<
  wait_states 14
+ s_nop 0
  v_accvgpr_write_b32 a19, 0 <<
=== Overwriting an addend | on=gfx942,gfx950 | hazard | needs 7 wait state
  v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[16:31] <<
  wait_states 6
+ s_nop 0
  v_accvgpr_write_b32 a19, 0 <<
=== A product as a factor | on=gfx908 | hazard | needs 4 wait state
  v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[4:7] <<
  wait_states 3
+ s_nop 0
  v_mfma_f32_16x16x4f32 a[8:11], a0, v1, a[8:11] <<
=== A product as a factor | on=gfx90a | hazard | needs 11 wait state
  v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[4:7] <<
  wait_states 10
+ s_nop 0
  v_mfma_f32_16x16x4f32 a[8:11], a0, v1, a[8:11] <<
=== A product as a factor | on=gfx942,gfx950 | hazard | needs 10 wait state
  v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[4:7] <<
  wait_states 9
+ s_nop 0
  v_mfma_f32_16x16x4f32 a[8:11], a0, v1, a[8:11] <<
=== A later product waits for the earlier one | on=gfx908,gfx90a,gfx942,gfx950
  v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[4:7]
  v_mfma_f32_16x16x4f32 a[8:11], v0, v1, a[4:7]
  v_accvgpr_read_b32 v5, a1
=== But the shortest does not hide all of it | on=gfx90a | hazard | needs 11 wait state
  v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[4:7] <<
  v_mfma_f32_4x4x4f16 a[8:11], v[0:1], v[2:3], a[4:7]
+ s_nop 0
  v_accvgpr_read_b32 v5, a1 <<
=== A product as the next addend needs none | on=gfx908,gfx90a,gfx942,gfx950
  v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[16:31]
  v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[0:15]
=== The shortest product as the next addend needs none | on=gfx908,gfx90a
  v_mfma_f32_4x4x4f16 a[0:3], v[0:1], v[2:3], a[4:7]
  v_mfma_f32_4x4x4f16 a[0:3], v[0:1], v[2:3], a[0:3]
=== The shortest product as the next addend | on=gfx942,gfx950 | hazard | needs 2 wait state
  v_mfma_f32_4x4x4f16 a[0:3], v[0:1], v[2:3], a[4:7] <<
  wait_states 1
+ s_nop 0
  v_mfma_f32_4x4x4f16 a[0:3], v[0:1], v[2:3], a[0:3] <<
=== Part of a product as an addend | on=gfx908 | hazard | needs 2 wait state
  v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[16:31] <<
  wait_states 1
+ s_nop 0
  v_mfma_f32_16x16x16f16 a[32:35], v[0:1], v[2:3], a[4:7] <<
=== Part of a product as an addend | on=gfx90a | hazard | needs 16 wait state
  v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[16:31] <<
  wait_states 15
+ s_nop 0
  v_mfma_f32_16x16x16f16 a[32:35], v[0:1], v[2:3], a[4:7] <<
=== Part of a product as an addend | on=gfx942 | hazard | needs 9 wait state
  v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[16:31] <<
  wait_states 8
+ s_nop 0
  v_mfma_f32_16x16x16f16 a[32:35], v[0:1], v[2:3], a[4:7] <<
=== Part of a product as an addend | on=gfx950 | hazard | needs 10 wait state
  v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[16:31] <<
  wait_states 9
+ s_nop 0
  v_mfma_f32_16x16x16f16 a[32:35], v[0:1], v[2:3], a[4:7] <<
=== Reading an f64 product | on=gfx90a,gfx942 | hazard | needs 11 wait state
  v_mfma_f64_16x16x4f64 a[0:7], v[0:1], v[2:3], a[8:15] <<
  wait_states 10
+ s_nop 0
  v_accvgpr_read_b32 v5, a1 <<
=== Reading an f64 product | on=gfx950 | hazard | needs 19 wait state
  v_mfma_f64_16x16x4f64 a[0:7], v[0:1], v[2:3], a[8:15] <<
  wait_states 18
+ s_nop 0
  v_accvgpr_read_b32 v5, a1 <<
=== Storing an f64 product | on=gfx90a,gfx942,gfx950 | hazard | needs 18 wait state
  v_mfma_f64_16x16x4f64 a[0:7], v[0:1], v[2:3], a[8:15] <<
  wait_states 17
+ s_nop 0
  ds_write_b32 v0, a1 <<
=== A fresh AGPR as an addend | on=gfx908 | hazard | needs 1 wait state
  v_accvgpr_write_b32 a4, 0 <<
  wait_states 0
+ s_nop 0
  v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[4:7] <<
=== A fresh AGPR as an addend | on=gfx90a,gfx942,gfx950 | hazard | needs 2 wait state
  v_accvgpr_write_b32 a4, 0 <<
  wait_states 1
+ s_nop 0
  v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[4:7] <<
=== Storing what came from an AGPR | on=gfx908 | hazard | needs 2 wait state
  v_accvgpr_read_b32 v5, a1 <<
  wait_states 1
+ s_nop 0
  global_store_dword v[0:1], v5, off <<
=== Storing what came from an AGPR needs none | on=gfx90a
  v_accvgpr_read_b32 v5, a1
  global_store_dword v[0:1], v5, off
=== Reading a dot product needs none | on=gfx908
  v_dot2_f32_f16 v5, v0, v1, v2
  v_mov_b32 v6, v5
=== Reading a dot product | on=gfx90a,gfx942,gfx950 | hazard | needs 3 wait state
  v_dot2_f32_f16 v5, v0, v1, v2 <<
  wait_states 2
+ s_nop 0
  v_mov_b32 v6, v5 <<
=== A dot product as the next addend needs none | on=gfx908,gfx90a,gfx942,gfx950
  v_dot2_f32_f16 v5, v0, v1, v2
  v_dot2_f32_f16 v5, v0, v1, v5
=== A fresh mask for a select needs none | on=gfx90a
  v_cmp_eq_u32 vcc, 0, v0
  v_cndmask_b32 v1, 0, v0, vcc
=== A fresh mask for a select | on=gfx942,gfx950 | hazard | needs 2 wait state
  v_cmp_eq_u32 vcc, 0, v0 <<
  wait_states 1
+ s_nop 0
  v_cndmask_b32 v1, 0, v0, vcc <<
=== Reading a transcendental result needs none | on=gfx90a
  v_exp_f32 v1, v0
  v_add_f32 v2, v1, v1
=== Reading a transcendental result | on=gfx942,gfx950 | hazard | needs 1 wait state
  v_exp_f32 v1, v0 <<
  wait_states 0
+ s_nop 0
  v_add_f32 v2, v1, v1 <<
=== Reading a partly written VGPR needs none | on=gfx90a
  v_mov_b32 v1, v0 dst_sel:WORD_1
  v_mov_b32 v2, v1
=== Reading a partly written VGPR | on=gfx942,gfx950 | hazard | needs 1 wait state
  v_mov_b32 v1, v0 dst_sel:WORD_1 <<
  wait_states 0
+ s_nop 0
  v_mov_b32 v2, v1 <<
=== A fresh VGPR for v_readfirstlane needs none | on=gfx90a
  v_mov_b32 v1, 0
  v_readfirstlane_b32 s5, v1
=== A fresh VGPR for v_readfirstlane | on=gfx942,gfx950 | hazard | needs 1 wait state
  v_mov_b32 v1, 0 <<
  wait_states 0
+ s_nop 0
  v_readfirstlane_b32 s5, v1 <<
=== A fresh EXEC for v_readfirstlane needs none | on=gfx90a
  v_cmpx_eq_u32 vcc, 0, v0
  v_readfirstlane_b32 s5, v0
=== A fresh EXEC for v_readfirstlane | on=gfx942,gfx950 | hazard | needs 4 wait state
  v_cmpx_eq_u32 vcc, 0, v0 <<
  wait_states 3
+ s_nop 0
  v_readfirstlane_b32 s5, v0 <<
=== The data of a wide store | on=gfx90a | hazard | needs 1 wait state
  global_store_dwordx4 v[0:1], v[4:7], off <<
  wait_states 0
+ s_nop 0
  v_mov_b32 v5, 0 <<
=== The data of a wide store | on=gfx942,gfx950 | hazard | needs 2 wait state
  global_store_dwordx4 v[0:1], v[4:7], off <<
  wait_states 1
+ s_nop 0
  v_mov_b32 v5, 0 <<
=== A fresh VGPR for a lane swap | on=gfx950 | hazard | needs 2 wait state
  v_mov_b32 v1, 0 <<
  wait_states 1
+ s_nop 0
  v_permlane32_swap_b32 v1, v0 <<
