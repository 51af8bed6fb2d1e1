; NaNs, signed zeros, clamp and omod, with values worked out from the Vega manual.
; programs_test.cpp explains the format.
.macro mode ieee, dx10, denormals, rounding=0
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 10), (\ieee << 9) | (\dx10 << 8) | (\denormals << 4) | \rounding
  s_nop 1
.endm
  v_mov_b32 v20, 0x7f800001  ; signalling
  v_mov_b32 v21, 0xffc00002  ; quiet
  v_mov_b32 v22, 0x80000000
  v_mov_b32 v23, 0x7f800000
  v_mov_b32 v24, 0x80000001  ; denormal

=== min and max pass over a NaN, but in IEEE mode not over a signalling one
  mode 1, 1, 15
  v_min_f32 v1, 1.0, v20
  v_max_f32 v2, 1.0, v21
  v_min_f32 v3, v21, v20
  v_med3_f32 v4, v21, 2.0, 1.0
  v_max3_f32 v5, v20, 2.0, 1.0
  mode 0, 1, 15
  v_min_f32 v6, 1.0, v20
  v_max_f32_e64 v7, v20, 1.0
  v_min_f32 v8, 0, v22
  v_max_f32_e64 v9, v22, 0
=> v1=0x7fc00001 v2=0x3f800000 v3=0x7fc00001 v4=0x3f800000 v5=0x3f800000
=> v6=0x3f800000 v7=0x3f800000 v8=0x80000000 v9=0

=== The same in f64
  v_mov_b32 v10, 1
  v_mov_b32 v11, 0x7ff00000
  mode 1, 1, 15
  v_max_f64 v[2:3], 1.0, v[10:11]
  mode 0, 1, 15
  v_max_f64 v[4:5], 1.0, v[10:11]
=> v2=1 v3=0x7ff80000 v4=0 v5=0x3ff00000

=== The same in f16 | on=gfx803,gfx900
  v_mov_b32 v10, 0x7c01
  mode 1, 1, 15
  v_min_f16 v1, 1.0, v10
  mode 0, 1, 15
  v_min_f16 v2, 1.0, v10
=> v1=0x7e01 v2=0x3c00

=== min and max flush only from gfx9 on; moves and selects never do
  mode 1, 1, 0
  v_min_f32 v1, v24, v24
  v_mov_b32 v2, v24
  s_mov_b64 vcc, -1
  v_cndmask_b32_e64 v3, 0, |v24|, vcc
=> v1=0x80000001 v2=0x80000001 v3=1
=> gfx900: v1=0x80000000

=== Compares flush their inputs, but a class test does not
  mode 1, 1, 0
  v_cmp_eq_f32 s[2:3], 0, v24
  v_cmp_class_f32 s[4:5], v24, 16
  mode 1, 1, 1
  v_cmp_eq_f32 s[6:7], 0, v24
  v_cmp_lg_f32 s[8:9], v21, 0
  v_cmp_neq_f32 s[10:11], v21, 0
  v_cmp_class_f32 s[12:13], -v20, 1
=> s2=-1 s4=-1 s6=0 s8=0 s10=-1 s12=-1

=== A NaN keeps its payload and is quieted; an invalid operation gives the negative quiet NaN
  v_add_f32 v1, 1.0, v20
  v_mul_f32 v2, 1.0, v21
  v_mul_f32 v3, 0, v23
  v_sub_f32 v4, v23, v23
  v_sqrt_f32 v5, -1.0
  v_log_f32 v6, -1.0
  v_rsq_f32 v7, -v23
  v_sin_f32 v8, v23
  v_div_fixup_f32 v9, 1.0, v21, v20
=> v1=0x7fc00001 v2=0xffc00002 v3=0xffc00000 v4=0xffc00000 v5=0xffc00000 v6=0xffc00000 v7=0xffc00000
=> v8=0xffc00000 v9=0x7fc00001

=== Zeros and infinities in the approximations
  v_rcp_f32 v1, v22
  v_rsq_f32 v2, v22
  v_sqrt_f32 v3, v22
  v_log_f32 v4, v22
  v_exp_f32 v5, -v23
  v_sin_f32 v6, v22
  v_cos_f32 v7, 0x3e800000
  v_sin_f32 v8, 0xff7fffff
  v_sin_f32 v9, 0x43802000  ; 256.25 turns
=> v1=0xff800000 v2=0xff800000 v3=0x80000000 v4=0xff800000 v5=0 v6=0x80000000 v7=0 v8=0 v9=0
=> gfx900: v9=0x3f800000

=== clamp gives [0, 1], and makes 0 of a NaN only with DX10_CLAMP
  mode 1, 1, 15
  v_add_f32 v1, v21, 0 clamp
  v_add_f32 v2, -1.0, 0 clamp
  v_add_f32 v3, v23, 0 clamp
  v_add_f64 v[4:5], 2.0, 2.0 clamp
  mode 1, 0, 15
  v_add_f32 v6, v21, 0 clamp
=> v1=0 v2=0 v3=0x3f800000 v4=0 v5=0x3ff00000 v6=0xffc00002

=== omod comes before clamp, and works only outside IEEE mode with output denormals flushed
  mode 0, 1, 0
  v_add_f32 v1, 2.0, 2.0 clamp div:2
  v_mul_f32 v2, -|v22|, 1.0 mul:2
  v_add_f32 v3, 1.0, 0 mul:4
  v_add_f64 v[4:5], 1.0, 0 mul:2
  mode 0, 1, 12
  v_add_f64 v[6:7], 1.0, 0 mul:2
  v_add_f32 v8, 1.0, 0 div:2
  mode 1, 1, 0
  v_add_f32 v9, 1.0, 0 mul:4
=> v1=0x3f800000 v2=0 v3=0x40800000 v5=0x40000000 v7=0x3ff00000 v8=0x3f000000 v9=0x3f800000

=== Every form of mad rounds twice, where fma rounds once
  mode 1, 1, 15
  v_mov_b32 v10, 0x3f800001
  v_mov_b32 v11, 0xbf800002
  v_fma_f32 v1, v10, v10, v11
  v_mad_f32 v2, v10, v10, v11
  v_madak_f32 v3, v10, v10, 0xbf800002
  v_madmk_f32 v4, v10, 0x3f800001, v11
  v_mad_legacy_f32 v5, v10, v10, v11
  v_mac_f32 v11, v10, v10
  v_mad_legacy_f32 v6, 0, v21, 1.0
=> v1=0x28800000 v2=0 v3=0 v4=0 v5=0 v11=0 v6=0x3f800000

=== A loop that changes the rounding each time round
  v_mov_b32 v1, 0
  v_mov_b32 v10, 0x33c00000  ; three quarters of the last place of 1
  s_mov_b32 s1, 0
1:
  s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s1
  s_nop 1
  v_add_f32 v2, 1.0, v10
  v_sub_f32 v3, -1.0, v10
  v_and_b32 v2, 1, v2
  v_and_b32 v3, 1, v3
  v_mad_u32_u24 v2, v2, 2, v3
  v_lshlrev_b32 v1, 2, v1
  v_or_b32 v1, v1, v2
  s_add_u32 s1, s1, 1
  s_cmp_lt_u32 s1, 16
  s_cbranch_scc1 1b
=> v1=0xe4e4e4e4

=== Conversions to integers truncate in every rounding mode, and saturate
  mode 1, 1, 15, 5
  v_cvt_i32_f32 v1, 0x3fe00000
  v_cvt_i32_f32 v2, -v23
  v_cvt_u32_f32 v3, v23
  v_cvt_u32_f32 v4, 0x4f7fffff
  v_cvt_i32_f64 v5, 0x41e00000
  v_cvt_u32_f64 v6, 0x41e00000
  v_cvt_u32_f64 v7, 0x7ff80000
  v_cvt_flr_i32_f32 v8, -0.5
  v_cvt_rpi_i32_f32 v9, -0.5
  v_cvt_rpi_i32_f32 v10, 0x3effffff
  v_mov_b32 v11, 0x3f801fff
  v_cvt_pkrtz_f16_f32 v11, v11, v23
=> v1=1 v2=0x80000000 v3=-1 v4=0xffffff00 v5=0x7fffffff v6=0x80000000 v7=0 v8=-1 v9=0 v10=0 v11=0x7c003c00

=== So do those from f16 | on=gfx803,gfx900
  v_cvt_i16_f16 v1, 0x7bff
  v_cvt_i16_f16 v2, 0xfc00
  v_cvt_u16_f16 v3, -1.0
  v_cvt_u16_f16 v4, 0x7c00
  v_cvt_i16_f16 v5, 0x7e00
=> v1=0x7fff v2=0x8000 v3=0 v4=0xffff v5=0

=== FP16_OVFL stops an overflow at the largest half, and leaves infinity | on=gfx900
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 23, 1), 1
  s_nop 1
  v_mov_b32 v10, 0x7c007bff
  v_add_f16 v1, v10, v10
  v_pk_mul_f16 v2, v10, v10
  v_cvt_f16_f32 v3, 0xc9000000
=> v1=0x7bff v2=0x7c007bff v3=0xfbff

=== fract stays below 1, and frexp passes infinity, except on gfx6
  v_fract_f32 v1, 0x8c000000
  v_frexp_exp_i32_f32 v2, v23
=> v1=0x3f7fffff v2=0
=> gfx600: v1=0x3f800000 v2=-1

=== The legacy operations of gfx6 and gfx7 | on=gfx600,gfx701
  v_min_legacy_f32 v1, 1.0, v21
  v_max_legacy_f32_e64 v2, v21, 1.0
  v_rcp_legacy_f32 v3, 0
  v_rcp_clamp_f32 v4, v22
  v_rsq_clamp_f32 v5, 0
  v_log_clamp_f32 v6, 0
=> v1=0xffc00002 v2=0x3f800000 v3=0 v4=0xff7fffff v5=0x7f7fffff v6=0xff7fffff

=== v_trig_preop_f64 gives pieces of 2/pi
  v_trig_preop_f64 v[2:3], 1.0, 0
  v_trig_preop_f64 v[4:5], 1.0, 33
=> v3=0x3fe45f30 v2=0x6dc9c882 v5=0x3c94a7f0 v4=0x9d5f47d4
