;; capitals
V_ADD_F32_E64 V0, -V[1], ABS(S2) CLAMP
S_MOV_B64 VCC, EXEC
DS_READ_B32 V1, V2 OFFSET:16
S_WAITCNT LGKMCNT(0)
.MACRO M
.ENDM
.IRP X, 1
.LONG \X
.ENDR
.SECTION .rodata
.P2ALIGN 6
.AMDHSA_KERNEL k
.AMDHSA_NEXT_FREE_VGPR 5
.AMDHSA_NEXT_FREE_SGPR 5
.END_AMDHSA_KERNEL
; is the same as
v_add_f32_e64 v0, -v1, |s2| clamp
s_mov_b64 vcc, exec
ds_read_b32 v1, v2 offset:16
s_waitcnt lgkmcnt(0)
.long 1
.section .rodata
.p2align 6
.amdhsa_kernel k
.amdhsa_next_free_vgpr 5
.amdhsa_next_free_sgpr 5
.end_amdhsa_kernel
;; a distance where there is no room for a literal
a: s_nop 0
b: s_movk_i32 s0, b - a
v_mad_u32_u24 v0, v1, b - a, v2
; is the same as
a: s_nop 0
b: s_movk_i32 s0, 4
v_mad_u32_u24 v0, v1, 4, v2
;; LDS variables and register counts, for each kernel
.lds flag, 1, 1
.lds tile, 256, 16
one: ds_read_b32 v9, v0 offset:tile
s_mov_b64 s[16:17], 0
.p2align 8
two: v_mov_b32 v1, 0
.rodata
.amdhsa_kernel one
.amdhsa_next_free_vgpr auto
.amdhsa_next_free_sgpr auto
.end_amdhsa_kernel
.amdhsa_kernel two
.lds other, 8
.amdhsa_user_sgpr_private_segment_buffer 1
.amdhsa_user_sgpr_dispatch_ptr 1
.amdhsa_user_sgpr_queue_ptr 1
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.amdhsa_next_free_vgpr auto
.amdhsa_next_free_sgpr auto
.end_amdhsa_kernel
; is the same as
flag = 0
tile = 16
other = 0
one: ds_read_b32 v9, v0 offset:16
s_mov_b64 s[16:17], 0
.p2align 8
two: v_mov_b32 v1, 0
.rodata
.amdhsa_kernel one
.amdhsa_group_segment_fixed_size 272
.amdhsa_next_free_vgpr 10
.amdhsa_next_free_sgpr 18
.end_amdhsa_kernel
.amdhsa_kernel two
.amdhsa_group_segment_fixed_size 8
.amdhsa_user_sgpr_private_segment_buffer 1
.amdhsa_user_sgpr_dispatch_ptr 1
.amdhsa_user_sgpr_queue_ptr 1
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.amdhsa_next_free_vgpr 2
.amdhsa_next_free_sgpr 11
.end_amdhsa_kernel
;; the registers of functions count towards every kernel
k: s_call_b64 s[0:1], f
.type f, @function
f: v_mov_b32 v20, s30
.rodata
.amdhsa_kernel k
.amdhsa_next_free_vgpr auto
.amdhsa_next_free_sgpr auto
.end_amdhsa_kernel
; is the same as
k: s_call_b64 s[0:1], f
.type f, @function
f: v_mov_b32 v20, s30
.rodata
.amdhsa_kernel k
.amdhsa_next_free_vgpr 21
.amdhsa_next_free_sgpr 31
.end_amdhsa_kernel
;; a literal that is defined later
s_mov_b32 s0, later
later = 100
; is the same as
s_mov_b32 s0, 100
later = 100
;; a branch to a sum
s_branch . + 8
; is the same as
s_branch 1
;; code that is aligned after odd bytes
.byte 1
.p2align 3
; is the same as
.p2align 3
.long 1
s_nop 0
;; characters in quotes
.irpc c, "a b"
.ascii "\c"
.endr
; is the same as
.ascii "a b"
;; a common variable gets its place at once
.comm c, 8, 4
; is the same as
.bss
.p2align 4
.globl c
.type c, @object
.size c, 8
c: .zero 8
;; older spellings
global_load_dword v1, v[2:3], s[4:5]
global_store_dwordx2 v[2:3], v[6:7], s[4:5] offset:4
v_cmp_lg_i32 vcc, 0, v1
v_cmpx_tru_u64_e64 s[0:1], 0, v[2:3]
s_cmp_ne_u32 s0, 1
s_setreg_b32 hwreg(mode, 0, 4), s0
buffer_load_dword v1, s[4:7], s1 offset:8
; is the same as
global_load_dword v1, v2, s[4:5]
global_store_dwordx2 v2, v[6:7], s[4:5] offset:4
v_cmp_ne_i32 vcc, 0, v1
v_cmpx_t_u64_e64 s[0:1], 0, v[2:3]
s_cmp_lg_u32 s0, 1
s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0
buffer_load_dword v1, off, s[4:7], s1 offset:8
;; under .altmacro, a parameter may be named after its keyword
.macro drain vmcnt, offset
  s_waitcnt vmcnt(\vmcnt)
  ds_read_b32 v0, v1 offset:\offset
.endm
.altmacro
drain 3, 8
; is the same as
s_waitcnt vmcnt(3)
ds_read_b32 v0, v1 offset:8
;; the chip's number under its old name, which a source may also define
.byte .option.machine_version_major
.ifndef .option.machine_version_major
.byte 1
.endif
; is the same as
.byte 9, 1
;; arguments and sizes are filled in
.arg count, u16
.arg out, buf:f32
.arg tile, local:u32
.arg pair, bytes:12
.lds fixed, 100
.p2align 8
k: s_load_dwordx2 s[4:5], s[0:1], out
v_mov_b32 v6, pair
.rodata
.amdhsa_kernel k
.amdhsa_next_free_vgpr auto
.amdhsa_next_free_sgpr auto
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels: [{.name: k, .vgpr_count: auto, .max_flat_workgroup_size: 64}]
.end_amdgpu_metadata
; is the same as
count = 0
out = 8
tile = 16
pair = 20
fixed = 0
.p2align 8
k: s_load_dwordx2 s[4:5], s[0:1], 8
v_mov_b32 v6, 20
.rodata
.amdhsa_kernel k
.amdhsa_next_free_vgpr 7
.amdhsa_next_free_sgpr 6
.amdhsa_kernarg_size 32
.amdhsa_group_segment_fixed_size 100
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {.name: k, .symbol: k.kd, .kernarg_segment_size: 32, .kernarg_segment_align: 8, .wavefront_size: 64,
     .group_segment_fixed_size: 100, .private_segment_fixed_size: 0, .sgpr_count: 12, .vgpr_count: 7,
     .max_flat_workgroup_size: 64, .args: [
       {.name: count, .offset: 0, .size: 2, .value_kind: by_value, .type_name: ushort},
       {.name: out, .offset: 8, .size: 8, .value_kind: global_buffer, .type_name: "float*", .address_space: global},
       {.name: tile, .offset: 16, .size: 4, .value_kind: dynamic_shared_pointer, .type_name: "uint*",
        .address_space: local, .pointee_align: 4},
       {.name: pair, .offset: 20, .size: 12, .value_kind: by_value}]}
.end_amdgpu_metadata
