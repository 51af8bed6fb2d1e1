;; the least descriptor
.globl k
.p2align 8
.type k, @function
k: s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
.amdhsa_next_free_vgpr 0
.amdhsa_next_free_sgpr 0
.end_amdhsa_kernel
;; every setting
.amdhsa_code_object_version 5
.amdgcn_target "amdgcn-amd-amdhsa--gfx906:sramecc+:xnack-"
k: s_endpgm
.rodata
.amdhsa_kernel k
.amdhsa_group_segment_fixed_size 1024
.amdhsa_private_segment_fixed_size 16
.amdhsa_kernarg_size 24
.amdhsa_user_sgpr_count 16
.amdhsa_user_sgpr_private_segment_buffer 1
.amdhsa_user_sgpr_dispatch_ptr 1
.amdhsa_user_sgpr_queue_ptr 1
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.amdhsa_user_sgpr_dispatch_id 1
.amdhsa_user_sgpr_flat_scratch_init 1
.amdhsa_user_sgpr_private_segment_size 1
.amdhsa_uses_dynamic_stack 1
.amdhsa_system_sgpr_private_segment_wavefront_offset 1
.amdhsa_system_sgpr_workgroup_id_x 0
.amdhsa_system_sgpr_workgroup_id_y 1
.amdhsa_system_sgpr_workgroup_id_z 1
.amdhsa_system_sgpr_workgroup_info 1
.amdhsa_system_vgpr_workitem_id 2
.amdhsa_next_free_vgpr 256
.amdhsa_next_free_sgpr 33
.amdhsa_reserve_vcc 0
.amdhsa_reserve_flat_scratch 0
.amdhsa_reserve_xnack_mask 0
.amdhsa_float_round_mode_32 1
.amdhsa_float_round_mode_16_64 2
.amdhsa_float_denorm_mode_32 3
.amdhsa_float_denorm_mode_16_64 0
.amdhsa_dx10_clamp 0
.amdhsa_ieee_mode 0
.amdhsa_fp16_overflow 1
.amdhsa_exception_fp_ieee_invalid_op 1
.amdhsa_exception_fp_denorm_src 0
.amdhsa_exception_fp_ieee_div_zero 1
.amdhsa_exception_fp_ieee_overflow 0
.amdhsa_exception_fp_ieee_underflow 1
.amdhsa_exception_fp_ieee_inexact 0
.amdhsa_exception_int_div_zero 1
.end_amdhsa_kernel
;; a descriptor before its code, with later symbols
.amdhsa_code_object_version 4
.rodata
.amdhsa_kernel k
.amdhsa_next_free_vgpr vgprs
.amdhsa_next_free_sgpr max(sgprs, 20)
.amdhsa_private_segment_fixed_size vgprs * 4
.end_amdhsa_kernel
.text
.globl k
k: s_endpgm
vgprs = 13
sgprs = 41
;; metadata
.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.printf: ['1:1:4:%d\n', "2:0:a; b // c"]
mine: {a: -3, c: yes, d: '7', e: !str 8, f: 0x10, g: [], h: 70000, i: 5000000000, j: -200}
amdhsa.kernels:
  - .name: k   # a comment
    .symbol: k.kd ; another
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 8
    .vgpr_count: 4
    .max_flat_workgroup_size: 256
    .args:
      - { .name: out, .size: 8, .offset: 0, .value_kind: global_buffer, .address_space: global, .is_const: false }
...
.end_amdgpu_metadata
;; register blocks on gfx600
.amdgcn_target "amdgcn-amd-amdhsa--gfx600"
.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 17, 79, 90
.irp v, 0, 1
.amdhsa_kernel k\n\()_\v
.amdhsa_next_free_vgpr \n
.amdhsa_next_free_sgpr \n
.amdhsa_reserve_vcc \v
.end_amdhsa_kernel
.endr
.endr
;; register blocks on gfx701
.amdgcn_target "amdgcn-amd-amdhsa--gfx701"
.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 17, 79, 90
.irp v, 0, 1
.amdhsa_kernel k\n\()_\v
.amdhsa_next_free_vgpr \n
.amdhsa_next_free_sgpr \n
.amdhsa_reserve_vcc \v
.amdhsa_reserve_flat_scratch \n & 1
.end_amdhsa_kernel
.endr
.endr
;; register blocks on gfx801
.amdgcn_target "amdgcn-amd-amdhsa--gfx801"
.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 17, 79, 90
.irp v, 0, 1
.amdhsa_kernel k\n\()_\v
.amdhsa_next_free_vgpr \n
.amdhsa_next_free_sgpr \n
.amdhsa_reserve_vcc \v
.amdhsa_reserve_flat_scratch \n & 1
.end_amdhsa_kernel
.endr
.endr
;; register blocks on gfx802
.amdgcn_target "amdgcn-amd-amdhsa--gfx802"
.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 17, 79, 90
.irp v, 0, 1
.amdhsa_kernel k\n\()_\v
.amdhsa_next_free_vgpr \n
.amdhsa_next_free_sgpr \n
.amdhsa_reserve_vcc \v
.amdhsa_reserve_flat_scratch \n & 1
.end_amdhsa_kernel
.endr
.endr
;; register blocks on gfx803
.amdgcn_target "amdgcn-amd-amdhsa--gfx803"
.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 17, 79, 90
.irp v, 0, 1
.amdhsa_kernel k\n\()_\v
.amdhsa_next_free_vgpr \n
.amdhsa_next_free_sgpr \n
.amdhsa_reserve_vcc \v
.amdhsa_reserve_flat_scratch \n & 1
.end_amdhsa_kernel
.endr
.endr
;; register blocks on gfx900
.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 17, 79, 90
.irp v, 0, 1
.amdhsa_kernel k\n\()_\v
.amdhsa_next_free_vgpr \n
.amdhsa_next_free_sgpr \n
.amdhsa_reserve_vcc \v
.amdhsa_reserve_flat_scratch \n & 1
.end_amdhsa_kernel
.endr
.endr
