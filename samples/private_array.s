; A private array in scratch memory. All lanes use the same offsets, and yet each has its own array:
; the descriptor that the runtime gives adds the lane to the address, and an SGPR adds the wave's share.
;
;   uint a[8];  for (i = 0; i < 8; ++i) a[i] = 10 * id + i;  out[id] = a[id % 8];
;
;   gcnemu run private_array.s --global 32 --local 16 --arg buf:u32:32
.include "macros.inc"

LENGTH = 8

.text
.globl pick
.p2align 8
.type pick, @function
pick:                                     ; s[0:3] = scratch, s[4:5] = arguments,
  s_load_dwordx2 s[12:13], s[4:5], 0      ; s6 = workgroup, s7 = this wave's offset in scratch
  v_mad_u32_u24 v0, s6, 16, v0

.set i, 0
.rept LENGTH
  v_mad_u32_u24 v1, v0, 10, i
  buffer_store_dword v1, off, s[0:3], s7 offset:4*i
  s_waitcnt expcnt(0)                     ; gfx6 reads the data of a store late.
  .set i, i + 1
.endr

  v_and_b32 v1, LENGTH - 1, v0            ; An index that differs by lane is why it is not in VGPRs.
  v_lshlrev_b32 v1, 2, v1
  buffer_load_dword v1, v1, s[0:3], s7 offen

  s_waitcnt vmcnt(0) lgkmcnt(0)
  describe_buffer 8, 12
  v_lshlrev_b32 v0, 2, v0
  buffer_store_dword v1, v0, s[8:11], 0 offen
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel pick
  .amdhsa_user_sgpr_private_segment_buffer 1
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_system_sgpr_private_segment_wavefront_offset 1
  .amdhsa_private_segment_fixed_size 4*LENGTH
  .amdhsa_next_free_vgpr 2
  .amdhsa_next_free_sgpr 14
.end_amdhsa_kernel
