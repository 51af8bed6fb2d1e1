; ../case_file.hpp explains the format. Each faulty kernel is one wait state short.
.macro descriptor
  s_load_dwordx2 s[8:9], s[0:1], 0
  s_mov_b32 s10, 64
  s_mov_b32 s11, 0x27fac
  s_waitcnt lgkmcnt(0)
  s_nop 2
.endm
=== s_setreg, then s_getreg | | hazard | s_nop 0
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0 <<
  s_nop 0
+ s_nop 0
  s_getreg_b32 s5, hwreg(HW_REG_MODE) <<
=== Another hardware register needs no wait
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0
  s_getreg_b32 s5, hwreg(HW_REG_HW_ID)
=== s_setreg twice | | hazard | hardware register is set
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0 <<
+ s_nop 1
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 2, 2), 0 <<
=== s_setreg twice, one apart | on=gfx803,gfx900 fine-on=gfx600,gfx701 | hazard | s_nop 0
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0 <<
  s_nop 0
+ s_nop 0
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 2, 2), 0 <<
=== s_setvskip, then s_getreg | | hazard | s_nop 1
  s_setvskip 0, 0 <<
+ s_nop 1
  s_getreg_b32 s5, hwreg(HW_REG_MODE) <<
=== Setting VSKIP, then a vector instruction | | hazard | VSKIP
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 28, 1), 0 <<
  s_nop 0
+ s_nop 0
  v_mov_b32 v1, 0 <<
=== vccz as data | | hazard | needs 5 wait states
  v_cmp_eq_u32 vcc, 0, v0 <<
- s_nop 3
+ s_nop 4
  v_mov_b32 v1, vccz <<
=== execz as data | | hazard | needs 5 wait states
  v_cmpx_eq_u32 vcc, 0, v0 <<
- s_nop 3
+ s_nop 4
  v_mov_b32 v1, execz <<
=== A lane number from the vector unit | | hazard | s_nop 3
  v_readfirstlane_b32 s5, v0 <<
+ s_nop 3
  v_readlane_b32 s6, v0, s5 <<
=== Other instructions count as wait states, also across a branch | | hazard | and has 3
  v_readfirstlane_b32 s5, v0 <<
  v_mov_b32 v1, 0
+ s_mov_b32 s7, 0
  s_branch next
  s_nop 7
 next:
  s_mov_b32 m0, s5
  v_writelane_b32 v1, 0, s5 <<
=== v_div_fmas | | hazard | writes vcc_lo
  v_cmp_eq_u32 vcc, 0, v0 <<
- s_nop 2
+ s_nop 3
  v_div_fmas_f32 v1, v0, v0, v0 <<
=== The data of a wide store | args=buf:u32:16 on=gfx701,gfx803,gfx900 | hazard | more than 64 bits
  descriptor
  v_mov_b32 v3, 0
  buffer_store_dwordx4 v[0:3], off, s[8:11], 0 <<
+ s_nop 0
  v_mov_b32 v3, 1 <<
=== The same with an SGPR offset needs no wait | args=buf:u32:16 on=gfx701,gfx803,gfx900
  descriptor
  v_mov_b32 v3, 0
  buffer_store_dwordx4 v[0:3], off, s[8:11], s2
  v_mov_b32 v3, 1
=== A scalar load's offset from the vector unit | args=u32:0 on=gfx600 fine-on=gfx701,gfx803,gfx900 | hazard | needs 4
  v_readfirstlane_b32 s5, v0 <<
- s_nop 2
+ s_nop 3
  s_load_dword s6, s[0:1], s5 <<
=== A fresh descriptor for s_buffer_load | args=buf:u32:16 on=gfx600 fine-on=gfx701,gfx803,gfx900 | hazard | writes s10
  descriptor
  s_mov_b32 s10, 32 <<
- s_nop 2
+ s_nop 3
  s_buffer_load_dword s6, s[8:11], 0 <<
=== Interpolation, then v_readfirstlane | lds=512 on=gfx600 fine-on=gfx701,gfx900 | hazard | an interpolation
  s_mov_b32 m0, 0
  s_nop 0
  v_interp_mov_f32 v1, p0, attr0.x <<
+ s_nop 0
  v_readfirstlane_b32 s5, v1 <<
=== A buffer offset from the vector unit | args=buf:u32:16 on=gfx803,gfx900 fine-on=gfx600,gfx701 | hazard | needs 5
  descriptor
  v_readfirstlane_b32 s5, v0 <<
- s_nop 3
+ s_nop 4
  buffer_load_dword v1, off, s[8:11], s5 <<
=== M0, then GDS | on=gfx803,gfx900 fine-on=gfx600,gfx701 | hazard | writes m0
  v_mov_b32 v1, 0
  s_mov_b32 m0, 16 <<
+ s_nop 0
  ds_add_u32 v1, v0 gds <<
=== M0, then lds_direct | lds=512 on=gfx900 fine-on=gfx600,gfx701,gfx803 | hazard | writes m0
  s_mov_b32 m0, 0x20000 <<
+ s_nop 0
  v_mov_b32 v1, lds_direct <<
=== M0, then s_movrel | on=gfx900 fine-on=gfx600,gfx701,gfx803 | hazard | writes m0
  s_mov_b32 m0, 1 <<
+ s_nop 0
  s_movrels_b32 s5, s2 <<
=== A fresh VGPR for DPP | on=gfx803,gfx900 | hazard | s_nop 0
  v_or_b32 v1, 1, v0 <<
- s_nop 0
+ s_nop 1
  v_mov_b32_dpp v2, v1 row_shr:1 <<
=== A fresh EXEC for DPP | on=gfx803,gfx900 | hazard | writes exec_lo
  v_cmpx_lt_u32 vcc, 3, v0 <<
- s_nop 3
+ s_nop 4
  v_mov_b32_dpp v2, v0 row_shr:1 <<
=== Only the first source of DPP crosses lanes | on=gfx803,gfx900
  v_mov_b32 v3, 2.0
  v_mov_b32 v2, 1.0
  v_mac_f32 v2, v0, v3 quad_perm:[1,0,3,2]
  v_add_f32 v4, v0, v2 row_mirror
=== An AGPR read too soon after a matrix instruction | on=gfx908,gfx942,gfx950 | hazard | needs 10 wait states
  v_mfma_f32_16x16x4f32 a[0:3], v0, v0, a[4:7] <<
  s_nop 7
- s_nop 0
+ s_nop 1
  v_accvgpr_read_b32 v3, a0 <<
