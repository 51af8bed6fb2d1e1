; Memory instructions, with values worked out from the Vega manual. programs_test.cpp explains the format.
; s[8:9] points at the argument, and s[12:15] describes it.
  s_load_dwordx2 s[8:9], s[0:1], 0
  s_waitcnt lgkmcnt(0)
  s_mov_b64 s[12:13], s[8:9]
  s_mov_b32 s14, 1024
  s_mov_b32 s15, 0x27fac
  s_mov_b32 m0, -1

; s[16:23] describes the argument as an image of RGBA8 texels, and s[24:27] an unnormalised sampler.
.macro image type, number_format, width, height=1, depth=1, last_level=0, min_lod=0
  s_lshr_b64 s[16:17], s[8:9], 8
  s_or_b32 s17, s17, (\number_format << 26) | (10 << 20) | (\min_lod << 8)
  s_mov_b32 s18, (\width - 1) | ((\height - 1) << 14)
  s_mov_b32 s19, (\type << 28) | (\last_level << 16) | 0xfac
  s_mov_b32 s20, (\depth - 1) | ((\width - 1) << 13)
  s_mov_b32 s21, 0
  s_mov_b64 s[22:23], 0
.endm
.macro sampler first, third
  s_mov_b32 s24, \first | 0x8092
  s_mov_b32 s25, 0xfff000
  s_mov_b32 s26, \third
  s_mov_b32 s27, 0
.endm
.macro red_at to, x, y=0, z=0
  v_mov_b32 v10, \x
  v_mov_b32 v11, \y
  v_mov_b32 v12, \z
  v_mov_b32 v13, 0
  image_sample_l \to, v[10:13], s[16:23], s[24:27] dmask:1
  s_waitcnt vmcnt(0)
.endm

=== Two-address offsets count elements, and st64 counts 64 of them | lds=2048
  v_mov_b32 v1, 8
  v_mov_b32 v2, 1
  v_mov_b32 v3, 2
  v_mov_b32 v4, 3
  v_mov_b32 v5, 4
  ds_write2st64_b64 v1, v[2:3], v[4:5] offset0:1 offset1:3
  ds_write2_b32 v1, v2, v3 offset0:255 offset1:1
  s_mov_b64 exec, 1
  ds_wrxchg2st64_rtn_b32 v[6:7], v1, v5, v3 offset0:2 offset1:6
  s_waitcnt lgkmcnt(0)
=> lds@130=4 lds@131=2 lds@386=2 lds@387=4 lds@257=1 lds@3=2 v6@0=1 v7@0=3

=== Past the window, atomics return 0 and each address of a pair is tested alone | lds=512
  v_mov_b32 v1, 508
  v_mov_b32 v2, 5
  ds_write2_b32 v1, v2, v2 offset1:1
  ds_read2_b32 v[4:5], v1 offset1:1
  ds_add_rtn_u32 v6, v1, v2 offset:4
  v_mov_b32 v3, 0x101fc
  ds_read_b32 v7, v3
  s_waitcnt lgkmcnt(0)
=> v4=5 v5=0 v6=0 v7=0
finds lds-out-of-range

=== On gfx6 a negative DS base is out of range, whatever the offset | on=gfx600
  v_mov_b32 v1, 4
  ds_write_b32 v1, v1
  v_mov_b32 v1, -4
  ds_read_b32 v3, v1 offset:8
  s_waitcnt lgkmcnt(0)
=> v3=0
finds lds-out-of-range

=== gfx7 and gfx8 note an LDS access out of range in TRAPSTS, until the kernel clears it
  v_mov_b32 v1, 1020
  ds_write_b32 v1, v1
  s_waitcnt lgkmcnt(0)
  s_getreg_b32 s1, hwreg(HW_REG_TRAPSTS, 8, 1)
  ds_write_b32 v1, v1 offset:4
  ds_write_b32 v1, v1
  s_waitcnt lgkmcnt(0)
  s_getreg_b32 s2, hwreg(HW_REG_TRAPSTS, 8, 1)
  s_setreg_imm32_b32 hwreg(HW_REG_TRAPSTS, 8, 1), 0
  s_nop 1
  s_getreg_b32 s3, hwreg(HW_REG_TRAPSTS, 8, 1)
=> s1=0 s2=0 s3=0
=> gfx701,gfx803: s2=1

=== DS compares with its first operand, and buffers with their second
  s_mov_b64 exec, 1
  v_mov_b32 v1, 0
  v_mov_b32 v2, 7
  v_mov_b32 v3, 0x1001
  ds_write_b32 v1, v2
  ds_cmpst_rtn_b32 v4, v1, v2, v3
  s_waitcnt lgkmcnt(0)
  buffer_atomic_cmpswap v[2:3], off, s[12:15], 0 offset:4 glc
  s_waitcnt vmcnt(0)
=> lds@0=0x1001 v4@0=7 arg0@1=7 v2@0=0x1001 v3@0=0x1001

=== Permutes, in place and with lanes switched off | on=gfx803,gfx900
  v_or_b32 v1, 0x100, v0
  v_mov_b32 v2, v1
  v_lshlrev_b32 v3, 3, v0
  s_mov_b64 exec, -5
  ds_bpermute_b32 v1, v3, v1
  ds_permute_b32 v2, v3, v2 offset:4
  s_waitcnt lgkmcnt(0)
=> v1@1=0 v1@2=0x102 v1@3=0x106 v1@35=0x106 v2@0=0 v2@1=0x120 v2@2=0x102 v2@5=0x122

=== The swizzles of gfx9 that rotate and reverse bits | on=gfx900
  ds_swizzle_b32 v1, v0 offset:0xc020
  ds_swizzle_b32 v2, v0 offset:0xc420
  ds_swizzle_b32 v3, v0 offset:0xc021
  ds_swizzle_b32 v4, v0 offset:0xe010
  s_waitcnt lgkmcnt(0)
=> v1@31=0 v1@32=33 v2@32=63 v3@1=3 v3@2=2 v4@1=8 v4@17=24

=== A buffer's range holds for stores, atomics and each dword of a wide load
  s_mov_b32 s14, 16
  v_mov_b32 v1, 7
  buffer_store_dword v1, off, s[12:15], 0 offset:16
  buffer_atomic_add v1, off, s[12:15], 0 offset:20 glc
  buffer_load_dwordx4 v[2:5], off, s[12:15], 0 offset:8
  s_buffer_load_dwordx8 s[16:23], s[12:15], 0
  s_waitcnt vmcnt(0) lgkmcnt(0)
=> arg0@4=0x1004 arg0@5=0x1005 v1=0 v3=0x1003 v4=0 s19=0x1003 s20=0

=== Any scalar operand can be a buffer's offset | on=gfx701,gfx803,gfx900
  s_mov_b32 m0, 8
  s_cmp_eq_u32 0, 0
  buffer_load_ubyte v1, off, s[12:15], src_scc
  buffer_load_ubyte v2, off, s[12:15], m0
  buffer_load_ubyte v3, off, s[12:15], 12
  s_waitcnt vmcnt(0)
=> v1=0x10 v2=2 v3=3

=== Scalar loads drop the low two bits, and those of a descriptor's base on their own
  s_mov_b32 s1, 7
  s_load_dword s2, s[8:9], s1
  s_or_b32 s12, s12, 3
  s_nop 3
  s_buffer_load_dword s3, s[12:15], s1
  s_waitcnt lgkmcnt(0)
=> s2=0x1001 s3=0x1001

=== gfx9 adds a signed immediate to a scalar offset, and stores and updates through the scalar unit | on=gfx900
  s_mov_b32 s1, 16
  s_load_dword s2, s[8:9], s1 offset:-4
  s_mov_b32 s3, 5
  s_store_dword s3, s[8:9], 0
  s_atomic_add s3, s[8:9], 8 glc
  s_waitcnt lgkmcnt(0)
=> s2=0x1003 arg0@0=5 arg0@2=0x1007 s3=0x1002

=== A typed load gives 0 for the components that its format lacks, whatever the descriptor selects
  s_mov_b32 s15, 0x27249
  tbuffer_load_format_xyzw v[2:5], off, s[12:15], 0 format:[BUF_DATA_FORMAT_8_8,BUF_NUM_FORMAT_UINT] offset:4
  s_waitcnt vmcnt(0)
=> v2=1 v3=0x10 v4=0 v5=0

=== dmask places the components of an image store, but with d16 it only counts them | on=gfx900
  image 8, 4, 8
  v_mov_b32 v1, 1
  v_mov_b32 v2, 2
  v_mov_b32 v3, 3
  image_store v[2:3], v1, s[16:23] dmask:0xa unorm
  v_mov_b32 v4, 0x50004
  image_store v4, v2, s[16:23] dmask:0xa unorm d16
=> arg0@1=0x03000200 arg0@2=0x0504

=== A sampler can take the least or the greatest texel instead of their blend | on=gfx701,gfx803,gfx900
  image 8, 2, 8
  sampler 0, 0x500000
  red_at v1, 4.0
  sampler 0x20000000, 0x500000
  red_at v2, 4.0
  sampler 0x40000000, 0x500000
  red_at v3, 4.0
=> v1=0x40600000 v2=0x40400000 v3=0x40800000

=== The sampler's bias and the image's least level move the level of detail
  image 8, 2, 8, 1, 1, 2
  sampler 0, 0x4000100  ; The nearest level, and a bias of 1.
  red_at v1, 0, 1.0
  sampler 0, 0x4003f00  ; A bias of -1.
  red_at v2, 0, 2.0
  image 8, 2, 8, 1, 1, 2, 0x100
  sampler 0, 0x4000000
  red_at v3, 0, 0
=> v1=0x41400000 v2=0x41000000 v3=0x41000000

=== Depth has a filter of its own, if the sampler names one
  image 10, 2, 2, 2, 2
  sampler 0, 0x500000
  red_at v1, 0.5, 0.5, 1.0
  sampler 0, 0x1500000
  red_at v2, 0.5, 0.5, 1.0
  sampler 0, 0x2000000
  red_at v3, 0.5, 0.5, 1.0
=> v1=0x40000000 v2=0x40800000 v3=0x40000000

=== A sampler can read unorm bytes as sRGB
  image 8, 0, 256
  sampler 0x100000, 0
  red_at v1, 0x43000000  ; 128, which is 0.2158 in linear light
  v_mul_f32 v1, 0x461c4000, v1
  v_cvt_u32_f32 v1, v1
=> v1=2158

=== Sampling with derivatives stops, and names the instruction
  image 8, 2, 8
  sampler 0, 0
  image_sample_d v1, v[2:4], s[16:23], s[24:27] dmask:1
faults image_sample_d
