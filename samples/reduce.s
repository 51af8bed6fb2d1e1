; A tree reduction in LDS: each workgroup adds 256 numbers in eight steps.
;
;   gcnemu run reduce.s --global 1024 --local 256 --arg buf:u32:1024:iota --arg buf:u32:4
.include "macros.inc"

.text
.globl reduce
.p2align 8
.type reduce, @function
reduce:                                   ; s[0:1] = arguments, s2 = workgroup, v0 = work-item
  s_load_dwordx4 s[12:15], s[0:1], 0      ; (in, sums)
  s_mov_b32 m0, -1                        ; Up to gfx8, M0 limits LDS addresses.
  s_waitcnt lgkmcnt(0)
  describe_buffer 4, 12
  describe_buffer 8, 14

  v_lshlrev_b32 v1, 2, v0                 ; v1 = this item's address in LDS
  s_lshl_b32 s3, s2, 10
  v_or_b32 v2, s3, v1
  buffer_load_dword v2, v2, s[4:7], 0 offen
  s_waitcnt vmcnt(0)
  ds_write_b32 v1, v2                     ; v2 = this item's sum so far

  s_mov_b32 s3, 128
halve:
  s_waitcnt lgkmcnt(0)                    ; A barrier does not wait for memory by itself.
  s_barrier
  v_cmpx_gt_u32 vcc, s3, v0               ; Items from s3 on drop out for good.
  v_mad_u32_u24 v3, s3, 4, v1
  ds_read_b32 v3, v3
  s_waitcnt lgkmcnt(0)
  v_sad_u32 v2, v2, 0, v3                 ; An add that every generation spells alike.
  ds_write_b32 v1, v2
  s_lshr_b32 s3, s3, 1                    ; SCC = the result is not 0
  s_cbranch_scc1 halve

  s_lshl_b32 s3, s2, 2                    ; Only item 0 is left.
  v_mov_b32 v3, s3
  buffer_store_dword v2, v3, s[8:11], 0 offen
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel reduce
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_group_segment_fixed_size 1024
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 16
.end_amdhsa_kernel
