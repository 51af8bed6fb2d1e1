; The matrix instructions and the vector ALU of CDNA. Other emulators and compilers got these wrong.

=== 16x16 layout, with C and D in AGPRs that are apart from the VGPRs | on=gfx908,gfx90a,gfx942,gfx950
  v_add_u32 v1, 0x12d, v0
  v_mul_u32_u24 v2, 0x9e3779, v1
  v_and_b32 v2, 0x80f00000, v2
  v_or_b32 v2, 0x3f000000, v2
  v_mul_u32_u24 v3, 0x85ebcb, v1
  v_and_b32 v3, 0x80f00000, v3
  v_or_b32 v3, 0x3f000000, v3
  v_mul_u32_u24 v4, 0xc2b2ad, v1
  v_and_b32 v4, 0x80f00000, v4
  v_or_b32 v4, 0x3f000000, v4
  v_mul_u32_u24 v5, 0xa7d4eb, v1
  v_and_b32 v5, 0x80f00000, v5
  v_or_b32 v5, 0x3f000000, v5
  v_mul_u32_u24 v6, 0xd65667, v1
  v_and_b32 v6, 0x80f00000, v6
  v_or_b32 v6, 0x3f000000, v6
  v_mul_u32_u24 v7, 0xb5297b, v1
  v_and_b32 v7, 0x80f00000, v7
  v_or_b32 v7, 0x3f000000, v7
  s_nop 1
  v_accvgpr_write_b32 a0, v4
  v_accvgpr_write_b32 a1, v5
  v_accvgpr_write_b32 a2, v6
  v_accvgpr_write_b32 a3, v7
  s_nop 2
  v_mfma_f32_16x16x4f32 a[0:3], v2, v3, a[0:3]
  s_nop 7
  s_nop 7
  s_nop 7
  v_accvgpr_read_b32 v8, a0
  v_accvgpr_read_b32 v9, a1
  v_accvgpr_read_b32 v10, a2
  v_accvgpr_read_b32 v11, a3
=> v8@0=0x40848000 v8@21=0x3fa40000 v9@38=0x4080e000 v9@63=0x40620000
=> v10@5=0x406d8000 v10@50=0x40d0e000 v11@27=0x40164000 v11@44=0x409ec000
=> v0@9=0x9 v2@9=0xbf900000
finds nothing

=== The rows of an f64 result are not in fours | on=gfx90a,gfx942,gfx950
  v_add_u32 v1, 0x12d, v0
  v_mul_u32_u24 v3, 0x9e3779, v1
  v_and_b32 v3, 0x800f0000, v3
  v_or_b32 v3, 0x3ff00000, v3
  v_mul_u32_u24 v5, 0x85ebcb, v1
  v_and_b32 v5, 0x800f0000, v5
  v_or_b32 v5, 0x3ff00000, v5
  v_mov_b32 v2, 0
  v_mov_b32 v4, 0
  s_nop 1
  v_mfma_f64_16x16x4f64 v[8:15], v[2:3], v[4:5], 0
  s_nop 7
  s_nop 7
  s_nop 7
=> v9@0=0x401db800 v9@21=0x401c2c00 v11@38=0x40224e00 v11@63=0x40253e00
=> v13@5=0x401bfc00 v13@50=0x4022e000 v15@27=0x401ae000 v15@44=0x40237800
=> v8=0x0
finds nothing

=== Sparse A: abid picks the set of indices, and D is also C | on=gfx942,gfx950
  v_add_u32 v1, 0x12d, v0
  v_mul_u32_u24 v2, 0x9e3779, v1
  v_and_b32 v2, 0x83808380, v2
  v_or_b32 v2, 0x3c003c00, v2
  v_mul_u32_u24 v3, 0x85ebcb, v1
  v_and_b32 v3, 0x83808380, v3
  v_or_b32 v3, 0x3c003c00, v3
  v_mul_u32_u24 v4, 0xc2b2ad, v1
  v_and_b32 v4, 0x83808380, v4
  v_or_b32 v4, 0x3c003c00, v4
  v_mul_u32_u24 v5, 0xa7d4eb, v1
  v_and_b32 v5, 0x83808380, v5
  v_or_b32 v5, 0x3c003c00, v5
  v_mul_u32_u24 v6, 0xd65667, v1
  v_and_b32 v6, 0x83808380, v6
  v_or_b32 v6, 0x3c003c00, v6
  v_mul_u32_u24 v7, 0xb5297b, v1
  v_and_b32 v7, 0x83808380, v7
  v_or_b32 v7, 0x3c003c00, v7
  v_mul_u32_u24 v12, 0xe8e31d, v1
  v_and_b32 v12, 0x55555555, v12
  v_or_b32 v12, 0x88888888, v12
  v_mov_b32 v8, 1.0
  v_mov_b32 v9, 1.0
  v_mov_b32 v10, 1.0
  v_mov_b32 v11, 1.0
  s_nop 1
  v_smfmac_f32_16x16x32_f16 v[8:11], v[2:3], v[4:7], v12 abid:2
  s_nop 7
  s_nop 7
  s_nop 7
=> v8@0=0x412cc000 v8@21=0x40da8000 v9@38=0x41866000 v9@63=0x40a38000
=> v10@5=0x4115c000 v10@50=0x411a8000 v11@27=0x40d50000 v11@44=0x4148c000
finds nothing

=== The same fp8 bytes are FNUZ on gfx942 and OCP on gfx950 | on=gfx942,gfx950
  v_add_u32 v1, 0x12d, v0
  v_mul_u32_u24 v2, 0x9e3779, v1
  v_and_b32 v2, 0x8f8f8f8f, v2
  v_or_b32 v2, 0x30303030, v2
  v_mul_u32_u24 v3, 0x85ebcb, v1
  v_and_b32 v3, 0x8f8f8f8f, v3
  v_or_b32 v3, 0x30303030, v3
  v_mul_u32_u24 v4, 0xc2b2ad, v1
  v_and_b32 v4, 0x8f8f8f8f, v4
  v_or_b32 v4, 0x30303030, v4
  v_mul_u32_u24 v5, 0xa7d4eb, v1
  v_and_b32 v5, 0x8f8f8f8f, v5
  v_or_b32 v5, 0x30303030, v5
  s_nop 1
  v_mfma_f32_16x16x32_fp8_fp8 v[8:11], v[2:3], v[4:5], 0
  s_nop 7
  s_nop 7
  s_nop 7
=> v8@0=0x3f348000 v8@21=0x4096e800 v9@38=0xbfb18000 v9@63=0xbe320000
=> v10@5=0xbe260000 v10@50=0x3fcee000 v11@27=0x4006b000 v11@44=0xbe240000
=> gfx950: v8@0=0x40348000 v8@21=0x4196e800 v9@38=0xc0b18000 v9@63=0xbf320000
=> gfx950: v10@5=0xbf260000 v10@50=0x40cee000 v11@27=0x4106b000 v11@44=0xbf240000
finds nothing

=== An MFMA reads and writes the lanes that EXEC leaves out | on=gfx950
  v_mov_b32 v2, 2.0
  v_mov_b32 v3, 4.0
  v_mov_b32 v4, 0
  v_mov_b32 v5, 0
  v_mov_b32 v6, 0
  v_mov_b32 v7, 0
  s_mov_b64 exec, 1
  s_nop 4
  v_mfma_f32_16x16x4_f32 v[4:7], v2, v3, v[4:7]
  s_nop 7
  s_nop 7
  s_nop 7
  s_mov_b64 exec, -1
=> v4=0x42000000 v7=0x42000000
finds nothing

=== An f32 MFMA does not round its products | on=gfx908,gfx90a,gfx942,gfx950
  v_mov_b32 v2, 0x3f800800
  v_mov_b32 v4, 0x3f800800
  v_mov_b32 v6, 0xbf801000
  s_nop 1
  v_accvgpr_write_b32 a0, v6
  v_accvgpr_write_b32 a1, v6
  v_accvgpr_write_b32 a2, v6
  v_accvgpr_write_b32 a3, v6
  s_nop 2
  v_mfma_f32_4x4x1f32 a[0:3], v2, v4, a[0:3]
  s_nop 7
  s_nop 7
  s_nop 7
  v_accvgpr_read_b32 v8, a0
=> v8=0x33800000
finds nothing

=== f16 sums: pairwise on gfx90a, cut to a common grid on gfx942 (its value was measured, with the 32x32x4 shape) | on=gfx90a,gfx942
  v_mov_b32 v2, 0x4200e400
  v_mov_b32 v3, 0x3a00e400
  v_mov_b32 v4, 0x3c01e400
  v_mov_b32 v5, 0x3c016400
  v_mov_b32 v6, 0xbf802000
  s_nop 1
  v_accvgpr_write_b32 a0, v6
  v_accvgpr_write_b32 a1, v6
  v_accvgpr_write_b32 a2, v6
  v_accvgpr_write_b32 a3, v6
  s_nop 2
  v_mfma_f32_4x4x4f16 a[0:3], v[2:3], v[4:5], a[0:3]
  s_nop 7
  s_nop 7
  s_nop 7
  v_accvgpr_read_b32 v8, a0
=> v8=0x402c0000
=> gfx90a: v8=0x402ff000
finds nothing

=== xf32 cuts 13 bits off its inputs, and does not round | on=gfx942
  v_mov_b32 v2, 0x3f803fff
  v_mov_b32 v3, 0
  v_mov_b32 v4, 0x3f800000
  v_mov_b32 v5, 0
  v_mov_b32 v6, 0
  s_nop 1
  v_accvgpr_write_b32 a0, v6
  v_accvgpr_write_b32 a1, v6
  v_accvgpr_write_b32 a2, v6
  v_accvgpr_write_b32 a3, v6
  s_nop 2
  v_mfma_f32_16x16x8_xf32 a[0:3], v[2:3], v[4:5], a[0:3]
  s_nop 7
  s_nop 7
  s_nop 7
  v_accvgpr_read_b32 v8, a0
=> v8=0x40802000
finds nothing

=== v_pk_mov_b32 takes both halves by op_sel; a packed f32 constant needs op_sel_hi 0 | on=gfx90a,gfx942,gfx950
  v_mov_b32 v2, 1.0
  v_mov_b32 v3, 2.0
  v_mov_b32 v4, 4.0
  v_mov_b32 v5, 0.5
  v_pk_mov_b32 v[6:7], v[2:3], v[4:5] op_sel:[1,0]
  v_pk_fma_f32 v[8:9], v[2:3], v[4:5], 1.0 op_sel:[0,1,0] op_sel_hi:[1,0,0] neg_hi:[1,0,0]
=> v6=0x40000000 v7=0x40800000 v8=0x3fc00000 v9=0xc0e00000
finds nothing

=== Conversions to and from fp8: 1 and 256, and the byte 0x80 | on=gfx942,gfx950
  v_mov_b32 v1, 1.0
  v_mov_b32 v2, 0x43800000
  v_mov_b32 v3, 0x1234
  v_cvt_pk_fp8_f32 v3, v1, v2 op_sel:[0,0,1]
  s_nop 0
  v_cvt_f32_fp8_sdwa v4, v3 src0_sel:BYTE_2
  v_mov_b32 v5, 0x80
  v_cvt_f32_fp8 v6, v5
  s_nop 0
  v_cmp_u_f32 vcc, v6, v6
  s_nop 1
  v_cndmask_b32 v7, 0, 1, vcc
=> v3=0x80401234 v4=0x3f800000 v7=0x1
=> gfx950: v3=0x78381234 v7=0x0
finds nothing

=== Seven wait states after a 16x16 f16 product are enough on gfx942 | on=gfx942
  v_mov_b32 v2, 0
  v_mov_b32 v3, 0
  s_nop 1
  v_mfma_f32_16x16x16f16 v[4:7], v[2:3], v[2:3], 0
  s_nop 6
  v_mov_b32 v8, v4
=> v8=0x0
finds nothing

=== AGPRs are apart from the VGPRs, and can be shown | on=gfx908,gfx90a,gfx942,gfx950
  v_mov_b32 v1, 5
  v_accvgpr_write_b32 a1, 7
  v_accvgpr_write_b32 a200, v1
=> v1=5 a1=7 a200=5

=== A pair at an odd register is illegal | on=gfx90a,gfx942,gfx950
  .long 0xd2800001, 0x00020904  ; v_add_f64 v[1:2], v[4:5], v[4:5]
faults v[1:2] must start at an even register
