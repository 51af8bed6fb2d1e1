; The scalar unit, with values worked out from the Vega manual. programs_test.cpp explains the format.
.macro scc_to to
  s_cselect_b32 \to, 1, 0
.endm
.macro set64 to, value
  s_mov_b32 s[\to], \value & 0xffffffff
  s_mov_b32 s[\to+1], (\value >> 32) & 0xffffffff
.endm

=== Signed sums set SCC on overflow, and unsigned ones on carry
  s_add_i32 s1, -1, 1
  scc_to s2
  s_add_u32 s1, -1, 1
  scc_to s3
  s_add_i32 s1, 0x7fffffff, 1
  scc_to s4
  s_sub_i32 s1, 0, 1
  scc_to s5
  s_sub_i32 s1, 0, 0x80000000
  scc_to s6
  s_addc_u32 s7, -1, -1
  scc_to s8
  s_subb_u32 s9, -1, -1
  scc_to s10
=> s2=0 s3=1 s4=1 s5=0 s6=1 s7=-1 s8=1 s9=-1 s10=1

=== SOPK extends the sign, except in unsigned compares
  s_mov_b32 s1, 0xfff0
  s_cmpk_eq_u32 s1, 0xfff0
  scc_to s2
  s_cmpk_gt_i32 s1, 0xfff0
  scc_to s3
  s_cmovk_i32 s4, 0x8000
  s_addk_i32 s1, 0xffff
  s_mov_b32 s5, 3
  s_mulk_i32 s5, 0xfffe
  s_mov_b32 s6, 0x80000000
  s_addk_i32 s6, 0xffff
=> s1=0xffef s2=1 s3=1 s4=0xffff8000 s5=-6 s6=0x7fffffff scc=1

=== Moves, products, masks and searches leave SCC alone
  s_cmp_eq_u32 0, 0
  s_mov_b32 s1, 0
  s_mul_i32 s1, 0, 0
  s_bfm_b32 s1, 0, 0
  s_brev_b32 s1, 0
  s_ff1_i32_b32 s1, 1
  s_flbit_i32_b32 s1, -1
  s_sext_i32_i8 s1, 0
  s_bitset0_b32 s1, 0
  s_mulk_i32 s1, 0
  s_movk_i32 s1, 0
=> s1=0 scc=1

=== Counts take 5 bits, or 6 for 64-bit operations
  s_lshl_b32 s1, 1, 33
  s_lshl_b64 s[2:3], 1, 0x61
  s_ashr_i32 s4, -16, 34
  s_bfm_b32 s5, 34, 36
  s_bfm_b64 s[6:7], 33, 0x41
  s_ashr_i64 s[8:9], -16, 0x60
  s_lshr_b64 s[10:11], -1, 0x7f
  s_mov_b64 s[12:13], 0
  s_bitset1_b64 s[12:13], 0x62
  s_bitcmp1_b32 2, 33
=> s1=2 s2=0 s3=2 s4=-4 s5=0x30 s6=-2 s7=3 s8=-1 s9=-1 s10=1 s11=0 s12=0 s13=4 scc=1

=== Bit fields: wide, empty, and past the top
  set64 2, 0x8000000ff0000000
  s_bfe_u64 s[4:5], s[2:3], 0x8001c
  s_bfe_i64 s[6:7], s[2:3], 0x8001c
  s_bfe_u32 s8, s2, 0x200004
  s_bfe_u32 s9, s2, 0x7f0024
  s_bfe_i32 s10, s2, 0x10001c
  s_bfe_i64 s[12:13], s[2:3], 0x400000
  s_bfe_u32 s14, -1, 0x800004
=> s4=0xff s5=0 s6=-1 s7=-1 s8=0x0f000000 s9=0x0f000000 s10=-1 s12=0xf0000000 s13=0x8000000f s14=0 scc=0

=== Minimum, maximum and absolute values at their edges
  s_max_i32 s1, 5, 5
  scc_to s1
  s_min_u32 s2, -1, 1
  scc_to s3
  s_abs_i32 s4, 0x80000000
  s_absdiff_i32 s5, 0x80000000, 1
  s_absdiff_i32 s6, 0x80000000, -2
  s_flbit_i32 s7, 0xffff3333
  s_flbit_i32_i64 s8, -1
  s_flbit_i32_b64 s9, 1
  s_ff0_i32_b64 s10, -1
=> s1=0 s2=1 s3=0 s4=0x80000000 s5=0x7fffffff s6=0x7ffffffe s7=16 s8=-1 s9=63 s10=-1

=== A literal is extended by its operand's type, and an inline float has the operand's width
  s_ashr_i64 s[2:3], 0xffffff00, 4
  s_lshr_b64 s[4:5], 0xffffff00, 4
  s_mov_b64 s[6:7], 1.0
  s_mov_b32 s8, 1.0
  s_and_b64 s[10:11], -1, 0x80000000
=> s2=0xfffffff0 s3=-1 s4=0x0ffffff0 s5=0 s6=0 s7=0x3ff00000 s8=0x3f800000 s10=0x80000000 s11=0

=== Each saveexec has the source on the left of EXEC
.macro with_exec operation, to
  s_mov_b64 exec, 12
  s_mov_b64 s[2:3], 10
  \operation s[2:3], s[2:3]
  s_mov_b32 \to, exec_lo
.endm
  with_exec s_and_saveexec_b64, s4
  with_exec s_or_saveexec_b64, s5
  with_exec s_xor_saveexec_b64, s6
  with_exec s_orn2_saveexec_b64, s7
  with_exec s_nand_saveexec_b64, s8
  with_exec s_nor_saveexec_b64, s9
  with_exec s_xnor_saveexec_b64, s10
=> s2=12 s4=8 s5=14 s6=6 s7=-5 s8=-9 s9=-15 s10=-7 exec=-7

=== gfx9 adds n1 forms, wrexec, and sums whose shift can carry | on=gfx900
  s_mov_b64 exec, 12
  s_andn1_saveexec_b64 s[2:3], 10
  s_orn1_saveexec_b64 s[4:5], -2
  s_andn2_wrexec_b64 s[6:7], 15
  s_andn1_wrexec_b64 s[8:9], 2
  s_bitreplicate_b64_b32 s[10:11], 0x80000005
  s_lshl4_add_u32 s12, 0x10000001, 1
=> s2=12 s4=4 s6=10 s8=8 exec=8 s10=0x33 s11=0xc0000000 s12=17 scc=1

=== VCCZ, EXECZ and SCC as operands and as conditions, with only the upper half set
  s_mov_b32 vcc_lo, 0
  s_mov_b32 vcc_hi, 1
  s_mov_b64 exec, vcc
  s_cmp_eq_u32 0, 0
  s_mov_b32 s1, src_vccz
  s_mov_b32 s2, src_execz
  s_mov_b32 s3, src_scc
  s_mov_b32 s4, 0
  s_cbranch_vccz 1f
  s_cbranch_execz 1f
  s_mov_b32 s4, 1
1:
  s_mov_b64 exec, 0
  s_mov_b32 s5, src_execz
=> s1=0 s2=0 s3=1 s4=1 s5=1

=== A call may link to the register that holds its target
  s_mov_b32 s6, 0
  s_getpc_b64 s[4:5]
here:
  s_add_u32 s4, s4, function - here
  s_addc_u32 s5, s5, 0
  s_swappc_b64 s[4:5], s[4:5]
  s_add_u32 s6, s6, 1
  s_endpgm
function:
  s_add_u32 s6, s6, 16
  s_setpc_b64 s[4:5]
=> s6=17

=== Fork runs the smaller side first, and join the other
  s_mov_b32 s10, 0
  s_getreg_b32 s8, hwreg(HW_REG_MODE, 29, 3)
  v_cmp_gt_u32 vcc, 3, v0
  s_cbranch_i_fork vcc, few
  s_add_u32 s10, s10, 1
  v_mov_b32 v1, s10
  s_branch meet
few:
  s_add_u32 s10, s10, 16
  v_mov_b32 v1, s10
meet:
  s_cbranch_join s8
  s_getreg_b32 s9, hwreg(HW_REG_MODE, 29, 3)
=> v1@2=16 v1@3=17 s9=0

=== movrel adds M0; out of range it reads s0 and writes nothing
  s_mov_b32 s0, 77
  s_mov_b32 s6, 6
  s_mov_b32 s7, 7
  s_mov_b32 m0, 2
  s_nop 0
  s_movrels_b64 s[2:3], s[4:5]
  s_movreld_b32 s3, 9
  s_mov_b32 m0, 90
  s_nop 0
  s_movrels_b32 s4, s1
  s_mov_b32 m0, -1
  s_nop 0
  s_movreld_b32 s7, 1
=> s2=6 s3=7 s4=77 s5=9 s6=6 s7=7

=== s_setreg changes only its field, and only in writable registers
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 10), 0x3c0
  s_nop 1
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 1, 2), 0xff
  s_nop 1
  s_getreg_b32 s1, hwreg(HW_REG_MODE, 0, 10)
  s_cmp_eq_u32 0, 0
  s_setreg_imm32_b32 hwreg(HW_REG_STATUS, 0, 1), 0
  s_nop 1
  s_getreg_b32 s2, hwreg(HW_REG_STATUS, 0, 1)
  s_getreg_b32 s3, hwreg(HW_REG_LDS_ALLOC, 12, 9)
  s_getreg_b32 s4, hwreg(HW_REG_GPR_ALLOC, 8, 6)
  v_mov_b32 v8, 0
=> s1=0x3c6 s2=1 s3=4 s4=2

=== VSKIP skips every vector instruction, memory and lane reads too
  s_mov_b32 m0, -1
  s_mov_b32 s1, 5
  s_mov_b64 vcc, 3
  v_mov_b32 v1, 4
  ds_write_b32 v1, v1
  s_waitcnt lgkmcnt(0)
  s_setvskip 2, 1
  s_nop 1
  v_mov_b32 v1, 8
  ds_write_b32 v1, v0
  v_readfirstlane_b32 s1, v0
  v_cmp_eq_u32 vcc, 0, v0
  s_add_u32 s1, s1, 1
  s_setvskip 2, 0
  s_nop 1
  ds_read_b32 v2, v1
  s_waitcnt lgkmcnt(0)
=> v1=4 v2=4 s1=6 vcc=3

=== s_trap stops the launch
  s_trap 2
faults s_trap 2

=== So does a word that is no instruction
  s_nop 0
  .long 0xffffffff
faults illegal-instruction

=== There is no trap handler to return from
  s_rfe_b64 s[0:1]
faults s_rfe_b64 needs a trap handler
