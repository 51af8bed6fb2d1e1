; Written by hand, with both names of the header's fields. Each work-item stores 10 * groups + its index.
.hsa_code_object_version 2,1
.hsa_code_object_isa 8,0,3,"AMD","AMDGPU"
.text
.globl count
.p2align 8
.amdgpu_hsa_kernel count
count:
  .amd_kernel_code_t
    enable_sgpr_private_segment_buffer = 1
    enable_sgpr_kernarg_segment_ptr = 1
    enable_sgpr_grid_workgroup_count_x = 1
    compute_pgm_rsrc2_user_sgpr = 7
    is_ptr64 = 1
    kernarg_segment_byte_size = 2 * 4
    granulated_workitem_vgpr_count = 0
    compute_pgm_rsrc1_sgprs = 1
    max_scratch_backing_memory_byte_size = 4
  .end_amd_kernel_code_t
  s_load_dwordx2 s[4:5], s[4:5], 0
  v_lshlrev_b32 v2, 2, v0
  v_mad_u32_u24 v0, s6, 10, v0
  s_waitcnt lgkmcnt(0)
  v_mov_b32 v3, s5
  v_add_u32 v2, vcc, s4, v2
  v_addc_u32 v3, vcc, 0, v3, vcc
  flat_store_dword v[2:3], v0
  s_endpgm
.byte .kernel.vgpr_count, .kernel.sgpr_count, .option.machine_version_major, .option.machine_version_stepping
