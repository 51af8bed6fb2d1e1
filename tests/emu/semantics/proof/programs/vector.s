; Integer operations, lanes and operand selection, with values worked out from the Vega manual.
; programs_test.cpp explains the format.
  v_mov_b32 v20, 0x8899aabb
  v_mov_b32 v21, 0x11223344
  v_or_b32 v22, 0x100, v0

=== 24-bit products ignore the top byte, and extend bit 23 if signed
  v_mov_b32 v10, 0x7ffffffe
  v_mul_i32_i24 v1, 3, v10
  v_mul_u32_u24 v2, 3, v10
  v_mul_hi_i32_i24 v3, 3, v10
  v_mul_hi_u32_u24 v4, v10, v10
  v_mad_u32_u24 v5, v10, 1, v20
=> v1=-6 v2=0x2fffffa v3=-1 v4=0xffff v5=0x8999aab9

=== Counts and widths take 5 bits
  v_lshlrev_b32 v1, 36, v21
  v_ashrrev_i32 v2, -4, v20
  v_bfe_u32 v3, v20, 40, 40
  v_bfe_i32 v4, v20, 8, 8
  v_bfe_i32 v5, v20, 8, 32
  v_bfm_b32 v6, 35, 33
  v_alignbit_b32 v7, v20, v21, 32
  v_alignbit_b32 v8, v20, v21, 36
=> v1=0x12233440 v2=-8 v3=0xaa v4=0xffffffaa v5=0 v6=14 v7=0x11223344 v8=0xb1122334

=== 64-bit and 16-bit counts, with a result that overlaps its source | on=gfx803,gfx900
  v_mov_b32 v10, 0x48
  v_lshlrev_b16 v1, 20, v21
  v_ashrrev_i16 v2, 20, v20
  v_lshrrev_b64 v[21:22], v10, v[20:21]
=> v1=0x3440 v2=0xfaab v21=0x448899aa v22=0x112233

=== Carries and borrows at their edges, with inactive lanes cleared | on=gfx900
  s_mov_b64 exec, 5
  s_mov_b64 vcc, -1
  v_subb_co_u32 v1, s[2:3], v20, v20, vcc
  v_subbrev_co_u32 v2, s[4:5], 1, 2, vcc
  v_addc_co_u32 v3, s[6:7], -1, 0, vcc
  v_mad_u64_u32 v[4:5], s[8:9], 1, 1, -1
  v_div_scale_f32 v6, s[10:11], 1.0, 1.0, 1.0
  v_sub_co_u32 v7, vcc, 0, v0
=> v1@0=-1 s2=5 s3=0 v2@0=0 s4=0 v3@0=0 s6=5 v4@0=0 v5@0=0 s8=5 s10=0 s11=0 vcc=4

=== With EXEC empty, compares still write their zeros
  s_mov_b64 vcc, -1
  s_mov_b64 s[2:3], -1
  s_mov_b64 exec, 0
  v_cmp_t_u32 vcc, v0, v0
  v_cmpx_tru_f32 s[2:3], v0, v0
=> vcc=0 s2=0 s3=0 exec=0

=== A 64-bit literal is extended by the compare's type
  v_mov_b32 v2, 0xffffff00
  v_mov_b32 v3, -1
  v_cmp_eq_i64 vcc, 0xffffff00, v[2:3]
  s_mov_b32 s2, vcc_lo
  v_cmp_eq_u64 vcc, 0xffffff00, v[2:3]
=> s2=-1 vcc=0

=== Lane reads and writes ignore EXEC, and take the lane modulo 64
  s_mov_b64 exec, 0
  s_mov_b32 s1, 0x45
  v_readlane_b32 s2, v22, s1
  s_mov_b32 m0, 0x7f
  v_writelane_b32 v22, 7, m0
  s_mov_b32 exec_hi, 0x100
  v_readfirstlane_b32 s3, v22
  v_mbcnt_lo_u32_b32 v1, -1, 0
  v_mbcnt_hi_u32_b32 v1, 0x0f, v1
=> s2=0x105 s3=0x128 v22@63=7 v22@62=0x13e v1@40=36

=== Sums of differences are unsigned, and the masked ones skip zeros of the reference
  v_mov_b32 v10, 0x00ff0001
  v_sad_u8 v1, v20, v21, 1
  v_sad_hi_u8 v2, v20, v21, 1
  v_sad_u16 v3, v21, v20, 1
  v_msad_u8 v4, v21, v10, 0
  v_lerp_u8 v5, v20, v21, v10
  v_mqsad_pk_u16_u8 v[6:7], v[20:21], v10, 1
=> v1=0x1dd v2=0x1dc0001 v3=0xeeef v4=0x120 v5=0x4c5e6e80 v6=0x01200121 v7=0x01530153

=== clamp saturates integers | on=gfx900,gfx906
  v_mov_b32 v10, 0x7fff8000
  v_add_u32 v1, v20, v20 clamp
  v_sub_u32 v2, v21, v20 clamp
  v_add_i32 v3, v20, v20 clamp
  v_add_u16 v4, v20, v20 clamp
  v_pk_add_i16 v5, v10, v10 clamp
  v_pk_sub_u16 v6, v21, v20 clamp
  v_mad_u32_u24 v7, v20, v20, 0 clamp
  v_add_co_u32 v8, vcc, v20, v20 clamp
  v_mad_i32_i24 v9, v20, v21, 0 clamp
=> v1=-1 v2=0 v3=0x80000000 v4=0xffff v5=0x7fff8000 v6=0 v7=-1 v8=-1 vcc=-1 v9=0x80000000

=== 16-bit results clear the upper half, but gfx9's mad and fma keep it | on=gfx803,gfx900
.irp number, 1, 2, 3, 4, 5
  v_mov_b32 v\number, 0x55550000
.endr
  v_add_u16 v1, 1, v21
  v_mad_u16 v2, 2, 3, 4
  v_fma_f16 v3, 1.0, 2.0, 0
  v_mac_f16_e64 v4, 1.0, 2.0
  v_cvt_f16_f32 v5, 1.0
=> v1=0x3345 v2=10 v3=0x4000 v4=0x4000 v5=0x3c00
=> gfx900: v2=0x5555000a v3=0x55554000 v4=0x55554000

=== op_sel, packed and mixed operations choose their halves | on=gfx900
  v_mov_b32 v10, 0x40003c00  ; 2 and 1
  v_mov_b32 v1, 7
  v_mad_u16 v1, v21, 1, v21 op_sel:[1,0,0,1]
  v_pk_add_u16 v2, v21, v21 op_sel:[1,0] op_sel_hi:[0,0]
  v_pk_add_f16 v3, v10, v10 neg_lo:[1,0] neg_hi:[1,1]
  v_pk_mul_f16 v4, v10, 2.0 op_sel_hi:[1,0]
  v_pk_add_u16 v5, v21, -1
  v_mad_mix_f32 v6, v10, -v10, 1.0 op_sel:[1,1,0] op_sel_hi:[1,1,0]
  v_mov_b32 v7, 7
  v_mad_mixhi_f16 v7, v10, 2.0, 0 op_sel_hi:[1,0,0]
  v_pack_b32_f16 v8, v10, -v10 op_sel:[1,0,0]
  v_mad_i32_i16 v9, v20, 2, 1 op_sel:[1,0,0,0]
=> v1=0x44660007 v2=0x66884466 v3=0xc4000000 v4=0x44004000 v5=0x11213343 v6=0xc0400000 v7=0x40000007
=> v8=0xbc004000 v9=0xffff1133

=== Dot products | on=gfx906
  v_mov_b32 v10, 0x40003c00
  v_dot4_u32_u8 v1, v20, -1, 1
  v_dot4_i32_i8 v2, v20, -1, 1
  v_dot8_i32_i4 v3, v20, v21, 0
  v_dot2_i32_i16 v4, v20, v20, 0
  v_dot2_u32_u16 v5, v20, v20, v20 clamp
  v_dot2_f32_f16 v6, v10, v10, 1.0
=> v1=164731 v2=379 v3=-120 v4=1410846730 v5=-1 v6=0x40c00000

=== v_perm_b32 counts the bytes of its second source first | on=gfx803,gfx900
  s_mov_b32 s1, 0x0c0d0700
  v_perm_b32 v1, v20, v21, s1
  s_mov_b32 s1, 0x0b0a0908
  v_perm_b32 v2, v20, v21, s1
=> v1=0x00ff8844 v2=0xffff0000

=== SDWA extracts, extends and places | on=gfx803,gfx900
.irp number, 2, 3, 4
  v_mov_b32 v\number, 0x55555555
.endr
  v_mov_b32_sdwa v1, sext(v20) src0_sel:BYTE_2
  v_mov_b32_sdwa v2, v20 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT
  v_mov_b32_sdwa v3, v20 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src0_sel:WORD_1
  v_or_b32_sdwa v4, v20, v21 dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:BYTE_0 src1_sel:WORD_1
  v_mov_b32 v10, 0x40003c00
  v_add_f16_sdwa v5, -v10, v10 dst_unused:UNUSED_PAD src0_sel:WORD_1 src1_sel:WORD_0
  v_cvt_f32_f16_sdwa v6, v10 src0_sel:WORD_1
  v_lshlrev_b32_sdwa v7, v21, v20 src0_sel:BYTE_2 src1_sel:BYTE_3
  v_cmp_lt_i32_sdwa vcc, sext(v20), v21 src0_sel:BYTE_0 src1_sel:BYTE_3
=> v1=0xffffff99 v2=0xffffbb00 v3=0x55995555 v4=0x11bb0000 v5=0xbc00 v6=0x40000000 v7=0x220 vcc=-1

=== Each DPP control, at the edges of rows | on=gfx803,gfx900
.macro across to, control
  v_mov_b32 \to, 9
  s_nop 1
  v_mov_b32_dpp \to, v22 \control
.endm
  across v1, row_shl:3
  across v2, row_ror:3
  across v3, wave_shl:1
  across v4, wave_rol:1
  across v5, wave_shr:1
  across v6, wave_ror:1
  across v7, row_mirror
  across v8, row_half_mirror
  v_mov_b32_dpp v9, v22 quad_perm:[3,0,0,1]
=> v1@28=0x11f v1@29=9 v2@17=0x11e v3@15=0x110 v3@63=9 v4@63=0x100 v5@0=9 v5@16=0x10f v6@0=0x13f
=> v7@17=0x11e v8@17=0x116 v9@4=0x107 v9@7=0x105

=== A prefix sum by DPP, with masks and broadcasts | on=gfx803,gfx900
.macro accumulate control:vararg
  s_nop 1
  v_add_f32_dpp v1, v1, v1 \control
.endm
  v_cvt_f32_u32 v1, v0
  accumulate row_shr:1
  accumulate row_shr:2
  accumulate row_shr:4 bank_mask:0xe
  accumulate row_shr:8 bank_mask:0xc
  accumulate row_bcast:15 row_mask:0xa
  accumulate row_bcast:31 row_mask:0xc
  v_cvt_u32_f32 v1, v1
=> v1@0=0 v1@15=120 v1@16=136 v1@32=528 v1@47=1128 v1@63=2016

=== To DPP an inactive lane is no source | on=gfx803,gfx900
  v_mov_b32 v1, 9
  v_mov_b32 v2, 9
  s_mov_b64 exec, -3
  s_nop 4
  v_mov_b32_dpp v1, v22 row_shr:1
  v_mov_b32_dpp v2, v22 row_shr:1 bound_ctrl:1
=> v1@1=9 v1@2=9 v1@3=0x102 v2@1=9 v2@2=0

=== v_movrel adds M0; out of range it reads v0 and writes nothing | on=gfx600,gfx701,gfx803
  s_mov_b32 m0, 2
  v_movrels_b32 v1, v18
  v_movreld_b32 v0, 7
  v_movrelsd_b32 v1, v19
  s_mov_b32 m0, 100
  v_movrels_b32 v4, v18
  v_movreld_b32 v1, 0
=> v1=0x8899aabb v2=7 v3=0x11223344 v4@5=5

=== GPR indexing moves the chosen VGPRs, and no scalar | on=gfx803,gfx900
  s_mov_b32 s1, 5
  s_set_gpr_idx_on 1, gpr_idx(SRC0)
  v_or_b32 v1, v20, v20
  v_mov_b32 v2, s1
  v_readfirstlane_b32 s2, v21
  s_set_gpr_idx_mode gpr_idx(SRC1,DST)
  v_and_b32 v2, v20, v19
  s_set_gpr_idx_off
  v_mov_b32 v4, v20
=> v1=0x99bbbbff v2=5 s2=0x100 v3=0x8899aabb v4=0x8899aabb

=== v_swap_b32 exchanges the active lanes | on=gfx900
  s_mov_b64 exec, 1
  v_swap_b32 v20, v21
=> v20@0=0x11223344 v21@0=0x8899aabb v20@1=0x8899aabb

=== Cube faces prefer Z, then Y
  v_cubeid_f32 v1, 2.0, -2.0, 1.0
  v_cubesc_f32 v2, 1.0, 0.5, -2.0
  v_cubetc_f32 v3, 1.0, -2.0, 0.5
  v_cubema_f32 v4, -2.0, 1.0, 0.5
=> v1=0x40400000 v2=0xbf800000 v3=0xbf000000 v4=0xc0800000

=== Interpolation reads its primitive's block of LDS
  s_mov_b32 m0, -1
  v_lshlrev_b32 v1, 2, v0
  v_cvt_f32_u32 v2, v0
  ds_write_b32 v1, v2
  s_waitcnt lgkmcnt(0)
  v_mov_b32 v2, 2.0
  s_mov_b32 m0, 0x20010  ; From dword 4, and quad 2 starts a second primitive.
  s_nop 0
  v_interp_p1_f32 v3, v2, attr1.y
  v_interp_p2_f32 v3, v2, attr1.y
  v_interp_mov_f32 v4, p20, attr0.w
  v_cvt_u32_f32 v3, v3
  v_cvt_u32_f32 v4, v4
=> v3@7=166 v3@8=226 v4@0=15 v4@63=27

=== lds_direct works in lane reads and beside a literal
  s_mov_b32 m0, -1
  v_mov_b32 v1, 8
  ds_write_b32 v1, v20
  s_waitcnt lgkmcnt(0)
  s_mov_b32 m0, 0x5000a
  s_nop 0
  v_readfirstlane_b32 s1, lds_direct
  s_mov_b32 m0, 0x10008
  s_nop 0
  v_xor_b32 v2, lds_direct, v21
  s_mov_b32 m0, 0x20400
  s_nop 0
  v_madak_f32 v3, lds_direct, v21, 0x3f800000
=> s1=0xffff8899 v2=0x112299ff v3=0x3f800000

=== There is nothing to export to
  exp mrt0 v0, v0, v0, v0
faults exp needs a graphics pipeline
