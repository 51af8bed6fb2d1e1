;; targets
.amdgcn_target "amdgcn-amd-amdhsa--gfx803"
.amdgcn_target "amdgcn-amd-amdhsa--gfx900" ; error: an earlier line says gfx803
.amdgcn_target "amdgcn-amd-amdhsa--gfx803:xnack+" ; error: has no xnack
.amdgcn_target "gfx803" ; error: must look like
.amdhsa_code_object_version 1 ; error: must be from
.amdhsa_code_object_version 4
.hsa_code_object_version 2, 1 ; error: an earlier line belongs to version 4
;; an unknown target ends the file
.amdgcn_target "amdgcn-amd-amdhsa--gfx1030" ; error: unknown target
v_add3_u32 v0, v1, v2, v3
;; headers of version 2
.hsa_code_object_isa 8, 0, 3, "AMD", "AMDGPU"
.hsa_code_object_isa 7, 0, 1, "AMD", "AMDGPU" ; warning: an earlier line says gfx803
v_add_i32 v0, vcc, 1, v0 ; warning: write 'v_add_u32'
.amd_kernel_code_t ; warning: no kernel's header
is_ptr46 = 1 ; error: did you mean 'is_ptr64'?
user_sgpr_count = 32 ; error: from 0 to 31
s_nop 0 ; error: end the block first
.end_amd_kernel_code_t
.amd_amdgpu_hsa_metadata
Kernels:
  - Args: [{Size: big}] ; error: big
.end_amd_amdgpu_hsa_metadata
;; a target that comes after the code
global_load_dword v0, v[0:1], off
.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
;; settings
k: s_endpgm
.rodata
.amdhsa_ieee_mode 1 ; error: must be between
.amdhsa_kernel k
.amdhsa_next_free_vgrp 1 ; error: did you mean '.amdhsa_next_free_vgpr'?
.amdhsa_next_free_sgpr 104 ; error: too many
.amdhsa_ieee_mode 2 ; error: from 0 to 1
.amdhsa_ieee_mode 1 ; error: already
.amdhsa_fp16_overflow 1 ; error: needs gfx9
.amdhsa_user_sgpr_count 1 ; error: take 2 registers
.amdhsa_user_sgpr_dispatch_ptr 1
.end_amdhsa_kernel ; error: with a count or 'auto'
;; too few registers, and alignment
s_nop 0
k: v_mov_b32 v4, s30
.rodata
.amdhsa_kernel k ; warning: put '.p2align 8'
.amdhsa_next_free_vgpr 4 ; warning: names v4
.amdhsa_next_free_sgpr 8 ; warning: names s30
.end_amdhsa_kernel
;; a kernel without code
.rodata
.amdhsa_kernel k ; error: 'k' is not defined
.amdhsa_next_free_vgpr 1
.amdhsa_next_free_sgpr 1
.end_amdhsa_kernel
;; LDS variables
.lds a, 65536
.lds b, 4 ; error: LDS has 65536
k: s_endpgm
.rodata
.amdhsa_kernel k
.amdhsa_group_segment_fixed_size 4 ; error: need 65536 bytes
.amdhsa_next_free_vgpr 1
.amdhsa_next_free_sgpr 1
.end_amdhsa_kernel
.lds c, 4 ; error: belongs to no kernel
;; metadata
.amdgpu_metadata
amdhsa.version: [1, two] ; error: must be an integer
.end_amdgpu_metadata
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: k ; error: names no '.amdhsa_kernel'
.end_amdgpu_metadata
.amdgpu_metadata
a: b: c ; error: not YAML
.end_amdgpu_metadata
.amdgpu_metadata ; error: has no '.end_amdgpu_metadata'
;; a mistyped modifier is not an outside symbol
v_mov_b32 v0, vv1 ; error: 'vv1' is not defined
;; metadata that contradicts the descriptor
.lds tile, 1024
k: v_mov_b32 v20, 0
.rodata
.amdhsa_kernel k
.amdhsa_next_free_vgpr auto
.amdhsa_next_free_sgpr auto
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels:
  - .symbol: k.kd
    .group_segment_fixed_size: 0 ; warning: the descriptor has 1024
    .vgpr_count: 1 ; warning: the kernel names v20
    .sgpr_count: 90 ; warning: allocates at most 16
.end_amdgpu_metadata
;; arguments
.arg a, float ; error: expected a type
.arg n, u32
.arg n, u32 ; error: there is an argument 'n' already
.arg m, bytes:4, 3 ; error: power of two
.arg b, buf ; error: has '.args' for this kernel too
k: s_endpgm
.rodata
.amdhsa_kernel k
.amdhsa_next_free_vgpr auto
.amdhsa_next_free_sgpr auto
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels: [{.name: k, .args: []}]
.end_amdgpu_metadata
.arg late, u8 ; error: belongs to no kernel
;; names for registers
taken = 1
.reg taken, v0 ; error: already a symbol
.reg v1, v0 ; error: is a register
.reg glc, v0 ; error: as a modifier
.reg mask, vcc ; error: expected numbered registers
.reg rows, v[4:7]
v_mov_b32 rows[4], 0 ; error: is number 3
v_mov_b32 v[rows], 0 ; error: names a register, not a number
.unreg rows
.unreg rows ; error: no '.reg'
