; Faults that other GCN emulators and compilers have had, with the reports of them. The values follow from
; those reports and from AMD's manuals; none was measured on a GPU. programs_test.cpp explains the format.

=== Access past the LDS allocation | lds=512
; https://github.com/gem5/gem5/commit/701f026ba57dda2c7c567ffedd0730bdcff9dceb
  s_mov_b32 m0, -1
  v_mov_b32 v1, 0x240
  v_mov_b32 v2, 0x55
  v_mov_b32 v3, 9
  ds_write_b32 v1, v2
  ds_read_b32 v3, v1
  s_waitcnt lgkmcnt(0)
=> v3=0x0
finds lds-out-of-range

=== M0 limits LDS up to gfx8 but not on gfx9
; https://github.com/bminor/mesa-mesa/blob/f36ac8434cb545ce049f42854fa6e58094541c36/src/amd/compiler/README-ISA.md
  s_mov_b32 m0, -1
  v_mov_b32 v1, 0x80
  v_mov_b32 v2, 0x55
  ds_write_b32 v1, v2
  s_waitcnt lgkmcnt(0)
  s_mov_b32 m0, 64
  ds_read_b32 v3, v1
  s_waitcnt lgkmcnt(0)
=> v3=0x0
=> gfx900: v3=0x55

=== Stale or unset M0 | on=gfx600,gfx701,gfx803
; https://github.com/llvm/llvm-project/issues/221212
; https://github.com/llvm/llvm-project/pull/111720
  v_mov_b32 v1, 16
  v_mov_b32 v2, 7
  ds_write_b32 v1, v2
  ds_read_b32 v3, v1
  s_waitcnt lgkmcnt(0)
finds m0-unset

=== ds_write2_b64 offsets count 8-byte elements
; https://github.com/ROCm/rocm-systems/pull/5656
  s_mov_b32 m0, -1
  v_mov_b32 v1, 0
  v_mov_b32 v2, 0x11
  v_mov_b32 v3, 0x22
  v_mov_b32 v4, 0x33
  v_mov_b32 v5, 0x44
  ds_write2_b64 v1, v[2:3], v[4:5] offset0:1 offset1:2
  ds_read_b32 v6, v1 offset:16
  s_waitcnt lgkmcnt(0)
=> v6=0x33

=== Single-address DS offset is 16 bits
; https://github.com/shadps4-emu/shadPS4/commit/597630078802af6c67ca684a72b2d40593df8346
  s_mov_b32 m0, -1
  v_mov_b32 v1, 0
  v_mov_b32 v2, 0xaa
  v_mov_b32 v3, 0xbb
  ds_write_b32 v1, v2 offset:4
  ds_write_b32 v1, v3 offset:260
  ds_read_b32 v4, v1 offset:4
  s_waitcnt lgkmcnt(0)
=> v4=0xaa

=== ds_swizzle quad mode
; https://github.com/shadps4-emu/shadPS4/commit/086c5802f4bec35ffa6457f287a4177537444965
  s_mov_b32 m0, -1
  v_or_b32 v1, 0x100, v0
  ds_swizzle_b32 v2, v1 offset:0x801b
  s_waitcnt lgkmcnt(0)
=> v2@5=0x106

=== ds_bpermute result and offset | on=gfx803,gfx900
; https://github.com/gem5/gem5/commit/45f57ff2c235b9fd2f2f7ddf6fde434097b15f8f
; https://github.com/CLRX/CLRX-mirror/commit/1fd16372297a0361b75e0bc15748aac2e5c95119
  s_mov_b32 m0, -1
  v_or_b32 v1, 0x100, v0
  v_mov_b32 v2, 8
  ds_bpermute_b32 v3, v2, v1 offset:4
  s_waitcnt lgkmcnt(0)
=> v3=0x103

=== LDS size and allocation step | lds=100
; https://github.com/bminor/mesa-mesa/blob/f36ac8434cb545ce049f42854fa6e58094541c36/src/amd/compiler/README-ISA.md
  s_mov_b32 m0, -1
  v_mov_b32 v1, 0x12c
  v_mov_b32 v2, 5
  ds_write_b32 v1, v2
  ds_read_b32 v3, v1
  s_waitcnt lgkmcnt(0)
=> v3=0x5
=> gfx600: v3=0x0
finds lds-out-of-range

=== Negative DS base plus an offset on gfx6 | on=gfx701,gfx803,gfx900
; https://github.com/llvm/llvm-project/blob/main/llvm/lib/Target/AMDGPU/AMDGPUISelDAGToDAG.cpp
  s_mov_b32 m0, -1
  v_mov_b32 v1, 4
  v_mov_b32 v2, 0x66
  ds_write_b32 v1, v2
  v_mov_b32 v1, -4
  ds_read_b32 v3, v1 offset:8
  s_waitcnt lgkmcnt(0)
=> v3=0x66

=== v_mad_i32_i24 sign
; https://github.com/gem5/gem5/commit/22190c01654269e6f4964f7295df6af73cb8d100
  v_mov_b32 v1, 0x00fffffe
  v_mad_i32_i24 v2, v1, 3, 1
=> v2=0xfffffffb

=== s_bfe_i32: sign, SCC, width 0
; https://github.com/gem5/gem5/commit/f99a3c1f96bb4a56cbb9b85d52829d606411649f
; https://github.com/bminor/mesa-mesa/blob/f36ac8434cb545ce049f42854fa6e58094541c36/src/amd/compiler/README-ISA.md
  s_mov_b32 s1, 0xa00
  s_cmp_eq_u32 0, 1
  s_bfe_i32 s2, s1, 0x40008
  s_cselect_b32 s3, 1, 0
  s_bfe_i32 s4, -1, 8
=> s2=0xfffffffa s3=0x1 s4=0x0

=== v_addc carry edge and inactive lanes | on=gfx600,gfx701,gfx803
; https://github.com/shadps4-emu/shadPS4/commit/146e81a56a2e83420521be270a6dafec5e6d3b8d
  v_mov_b32 v1, -1
  s_mov_b64 vcc, -1
  s_mov_b64 exec, 15
  v_addc_u32 v2, vcc, v1, v1, vcc
=> v2@0=0xffffffff vcc=0xf

=== Compares clear inactive lanes
; https://github.com/shadps4-emu/shadPS4/commit/1f407a41bd809eede1917b6d73ef1c3f5548d451
; https://github.com/sarchlab/mgpusim/commit/9f59f4860d9179fda398a2172db141fb51a1f2c1
; https://github.com/ROCm/rocm-systems/pull/7013
  s_mov_b64 vcc, -1
  s_mov_b64 exec, 6
  v_cmpx_eq_u32 vcc, v0, v0
=> vcc=0x6 exec=0x6

=== Shift count is masked
; https://github.com/shadps4-emu/shadPS4/commit/98eb8cb741e0e30f1bcd6f83513abeb8a9002fb4
  s_lshr_b32 s1, 64, 33
=> s1=0x20

=== neg flips one bit; legacy multiply
; https://github.com/shadps4-emu/shadPS4/pull/4141
  v_mov_b32 v1, 5
  s_mov_b64 vcc, -1
  v_cndmask_b32_e64 v2, v1, -v1, vcc
  v_mov_b32 v3, 0x7f800000
  v_mul_legacy_f32 v4, 0, v3
=> v2=0x80000005 v4=0x0

=== Lane instructions
; https://github.com/gem5/gem5/commit/f8e295922b9b59c7157dbd79cd0bba734497ff3a
; https://github.com/gem5/gem5/commit/618d16d6fc8db33b62041e57077112ba782aa813
; https://github.com/shadps4-emu/shadPS4/commit/7f9bc0abbd9c37a7efbf00a07d3a05b8663900c9
  v_mov_b32 v1, 0
  s_mov_b32 s1, 0x77
  v_writelane_b32 v1, s1, 5
  s_mov_b64 exec, 0x60
  v_readfirstlane_b32 s40, v1
  s_mov_b64 exec, -1
  v_or_b32 v2, 0x100, v0
  s_mov_b64 exec, 0
  v_readfirstlane_b32 s41, v2
=> s40=0x77 s41=0x100

=== SOPK immediates are signed
; https://github.com/gem5/gem5/commit/729a9399e4831865459f56da9701e31710dc55fe
  s_movk_i32 s1, 0xfff0
=> s1=0xfffffff0

=== 32-bit literal in a 64-bit operand
; https://github.com/ROCm/rocm-systems/pull/9575
; https://github.com/llvm/llvm-project/pull/70274
  s_mov_b64 s[2:3], 0xffffff9c
  s_mov_b64 s[6:7], -2
  v_fract_f64 v[2:3], 0x40060000
=> s3=0x0 s7=0xffffffff v3=0x3fe80000

=== DPP row shift, in place, with bound_ctrl | on=gfx803,gfx900
; https://github.com/gem5/gem5/commit/bbdebc25daec686cc06e159c28de005ca5875f5b
  v_or_b32 v1, 0x100, v0
  v_mov_b32 v2, 9
  v_mov_b32 v3, 9
  s_nop 1
  v_mov_b32_dpp v2, v1 row_shr:1
  v_mov_b32_dpp v3, v1 row_shr:1 bound_ctrl:0
  v_mov_b32_dpp v1, v1 row_shr:1
=> v1@19=0x112 v2@16=0x9 v3@16=0x0

=== Three errors in the manuals
; https://github.com/bminor/mesa-mesa/blob/f36ac8434cb545ce049f42854fa6e58094541c36/src/amd/compiler/README-ISA.md
  v_sad_u32 v1, -2, 1, 0
  v_mov_b32 v2, 10
  v_bcnt_u32_b32 v3, 7, v2
  v_mov_b32 v4, 0x88776655
  v_mov_b32 v5, 0x44332211
  v_alignbyte_b32 v6, v4, v5, 5
=> v1=0xfffffffd v3=0xd v6=0x55443322

=== v_cvt_pk_u8_f32 saturates and rounds
; https://github.com/bminor/mesa-mesa/blob/f36ac8434cb545ce049f42854fa6e58094541c36/src/amd/compiler/README-ISA.md
  v_mov_b32 v1, 0x43960000
  v_cvt_pk_u8_f32 v2, v1, 1, 0
  v_mov_b32 v1, 0x40300000
  v_cvt_pk_u8_f32 v3, v1, 0, 0
=> v2=0xff00 v3=0x3

=== Float to integer saturates
; https://github.com/mattias800/prosper/issues/135
  v_cvt_i32_f32 v1, 0x4f32d05e
  v_cvt_i32_f32 v2, 0x7fc00000
  v_cvt_u32_f32 v3, -2.0
=> v1=0x7fffffff v2=0x0 v3=0x0

=== Division with operands that need scaling | on=gfx701,gfx803,gfx900
; https://github.com/ROCm/rocm-systems/pull/11613
; https://github.com/gem5/gem5/commit/0c3b84fd335c952a624bbe8a8f11cfeb555317e5
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 4), 15
  s_nop 1
  v_mov_b32 v1, 0x72400000
  v_mov_b32 v2, 0x35800000
  v_div_scale_f32 v3, s[4:5], v2, v2, v1
  v_div_scale_f32 v4, vcc, v1, v2, v1
  v_rcp_f32 v5, v3
  v_fma_f32 v6, -v3, v5, 1.0
  v_fma_f32 v5, v6, v5, v5
  v_mul_f32 v6, v4, v5
  v_fma_f32 v7, -v3, v6, v4
  v_fma_f32 v6, v7, v5, v6
  v_fma_f32 v3, -v3, v6, v4
  v_div_fmas_f32 v3, v3, v5, v6
  v_div_fixup_f32 v3, v3, v2, v1
=> v3=0x7c400000

=== saveexec operand order and aliasing
; https://github.com/ROCm/rocm-systems/pull/8732
  s_mov_b64 exec, 12
  s_mov_b64 s[2:3], 10
  s_andn2_saveexec_b64 s[2:3], s[2:3]
=> exec=0x2 s2=0xc s3=0x0 scc=0x1

=== Unfused mad flushes denormals | on=gfx900
; https://github.com/llvm/llvm-project/pull/224911
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 4), 15
  s_nop 1
  v_mov_b32 v3, 1
  v_mad_f32 v4, v3, 1.0, 0
  v_fma_f32 v5, v3, 1.0, 0
=> v4=0x0 v5=0x1

=== Buffer range check
; https://github.com/gem5/gem5/commit/008659bee1e7146661edcf88584112aa0fdbf935
; https://github.com/gem5/gem5/commit/f509fa735ca7a2969c99fd9606157ba72a4abe9c
; https://github.com/bminor/mesa-mesa/blob/f36ac8434cb545ce049f42854fa6e58094541c36/src/amd/compiler/README-ISA.md
  s_load_dwordx2 s[8:9], s[0:1], 0
  s_waitcnt lgkmcnt(0)
  s_mov_b32 s12, s8
  s_and_b32 s13, s9, 0xffff
  s_mov_b32 s14, 16
  s_mov_b32 s15, 0x27fac
  v_mov_b32 v2, 9
  buffer_load_dword v1, off, s[12:15], 0 offset:12
  buffer_load_dword v2, off, s[12:15], 0 offset:16
  s_waitcnt vmcnt(0)
=> v1=0x1003 v2=0x0

=== Scalar load offsets
; https://github.com/ROCm/rocm-systems/pull/10250
; https://github.com/CLRX/CLRX-mirror/issues/27
  s_load_dwordx2 s[8:9], s[0:1], 0
  s_waitcnt lgkmcnt(0)
  s_mov_b32 s1, 8
  s_load_dword s2, s[8:9], s1
  s_load_dword s3, s[8:9], 4
  s_waitcnt lgkmcnt(0)
=> s2=0x1002 s3=0x1001
=> gfx600: s3=0x1004
=> gfx701: s3=0x1004

=== LDS reused with no barrier after the reads | local=128
; https://github.com/vetter/shoc/issues/30
; https://github.com/warpfront/hipfire/pull/575
  s_mov_b32 m0, -1
  v_lshlrev_b32 v1, 2, v0
  v_xor_b32 v2, 0x100, v1
  ds_write_b32 v1, v0
  s_waitcnt lgkmcnt(0)
  s_barrier
  ds_read_b32 v3, v2
  s_waitcnt lgkmcnt(0)
  ds_write_b32 v1, v3
  s_waitcnt lgkmcnt(0)
finds lds-race

=== Load result used before the wait | on=gfx900
; https://github.com/llvm/llvm-project/issues/170367
  s_load_dwordx2 s[8:9], s[0:1], 0
  s_waitcnt lgkmcnt(0)
  v_mov_b32 v1, 0
  v_lshlrev_b32 v3, 2, v0
  global_load_dword v4, v1, s[8:9]
  global_load_dword v5, v1, s[8:9] offset:4
  s_waitcnt vmcnt(1)
  ds_write_b32 v3, v4
  ds_write_b32 v3, v5 offset:256
finds missing-waitcnt

=== No finding: LDS traffic inside one wave
; https://github.com/ROCm/rocm-systems/pull/9735
; https://github.com/gwoltman/gpuowl/pull/71
; https://github.com/ROCm/legacy-rocm-build/issues/1056
  s_mov_b32 m0, -1
  v_lshlrev_b32 v1, 2, v0
  v_xor_b32 v2, 4, v1
  ds_write_b32 v1, v0
  ds_read_b32 v3, v2
  s_waitcnt lgkmcnt(0)
=> v3@0=0x1
finds nothing

=== Masked-off lanes leave LDS unwritten
; https://github.com/paranumal/hipBone/pull/46
  s_mov_b32 m0, -1
  v_lshlrev_b32 v1, 2, v0
  s_mov_b32 exec_hi, 0x7fffffff
  ds_write_b32 v1, v0
  s_mov_b64 exec, -1
  ds_read_b32 v2, v1
  s_waitcnt lgkmcnt(0)
  v_cmp_eq_u32 vcc, 0x12345, v2
  s_nop 4
  s_cbranch_vccz done
  s_nop 0
done:
finds lds-uninitialized

=== Too few wait states before DPP | on=gfx803,gfx900
; https://github.com/ROCm/hcc/issues/715
; https://github.com/ROCm/hcc/issues/1235
  v_or_b32 v1, 1, v0
  s_nop 0
  v_mov_b32_dpp v2, v1 row_shr:1
finds hazard

=== Every barrier counts, and ended waves do not block | local=128
; https://github.com/tinygrad/tinygrad/pull/10339
; https://github.com/sarchlab/mgpusim/pull/157
; https://github.com/Multi2Sim/multi2sim/commit/c8bae9704d8f5d341244008d8292ac0dddb6acea
; https://github.com/gem5/gem5/commit/f5383a573354f8299249116a489fd5aee09af68f
  s_mov_b32 m0, -1
  v_lshlrev_b32 v1, 2, v0
  v_xor_b32 v2, 0x100, v1
  ds_write_b32 v1, v0
  s_waitcnt lgkmcnt(0)
  s_barrier
  ds_read_b32 v3, v2
  s_waitcnt lgkmcnt(0)
  s_barrier
  v_or_b32 v3, 0x200, v3
  ds_write_b32 v1, v3
  s_waitcnt lgkmcnt(0)
  s_barrier
  ds_read_b32 v4, v2
  s_waitcnt lgkmcnt(0)
  v_readfirstlane_b32 s1, v0
  s_cmp_eq_u32 s1, 0
  s_cbranch_scc0 done
  s_barrier
done:
=> v4@5=0x205

=== lds_direct broadcasts the dword at M0[15:0]
  s_mov_b32 m0, -1
  v_lshlrev_b32 v1, 2, v0
  v_or_b32 v2, 0x8899aa00, v0
  ds_write_b32 v1, v2
  s_waitcnt lgkmcnt(0)
  s_mov_b32 m0, 0x20014
  s_nop 0
  v_mov_b32 v3, lds_direct
=> v3=0x8899aa05

=== lds_direct unsigned and signed byte
  s_mov_b32 m0, -1
  v_lshlrev_b32 v1, 2, v0
  v_or_b32 v2, 0x8899aa00, v0
  ds_write_b32 v1, v2
  s_waitcnt lgkmcnt(0)
  s_mov_b32 m0, 0x00015
  s_nop 0
  v_mov_b32 v3, lds_direct
  s_mov_b32 m0, 0x40015
  s_nop 0
  v_mov_b32 v4, lds_direct
=> v3=0xaa v4=0xffffffaa
