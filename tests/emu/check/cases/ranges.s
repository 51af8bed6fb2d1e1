; ../case_file.hpp explains the format.
.macro descriptor bytes
  s_load_dwordx2 s[8:9], s[0:1], 0
  s_mov_b32 s10, \bytes
  s_mov_b32 s11, 0x27fac
  s_waitcnt lgkmcnt(0)
.endm
=== A store past the window | lds=512 | lds-out-of-range | the hardware drops it
  s_mov_b32 m0, -1
- v_mov_b32 v1, 0x240
+ v_mov_b32 v1, 0x1fc
  ds_write_b32 v1, v0 <<
=== A store into what the window was rounded up by | lds=100 | lds-out-of-range | past the 100 bytes
  s_mov_b32 m0, -1
- v_mov_b32 v1, 100
+ v_mov_b32 v1, 99
  ds_write_b8 v1, v0 <<
=== The last lane alone is out | lds=256 | lds-out-of-range | lane 63
  s_mov_b32 m0, -1
  v_lshlrev_b32 v1, 2, v0
- ds_read_b32 v2, v1 offset:4 <<
+ ds_read_b32 v2, v1
=== The second address of two | lds=260 | lds-out-of-range | LDS address 260
  s_mov_b32 m0, -1
  v_mov_b32 v1, 0
- ds_write2_b32 v1, v0, v0 offset1:65 <<
+ ds_write2_b32 v1, v0, v0 offset1:64
=== An address that M0 cuts off | lds=512 on=gfx600,gfx701,gfx803 fine-on=gfx900 | lds-out-of-range | cut off by M0
- s_mov_b32 m0, 128
+ s_mov_b32 m0, 256
  v_lshlrev_b32 v1, 2, v0
  ds_write_b32 v1, v0 <<
=== M0 was never set | lds=512 on=gfx600,gfx701,gfx803 fine-on=gfx900 | m0-unset | s_mov_b32 m0, -1
+ s_mov_b32 m0, -1
  v_lshlrev_b32 v1, 2, v0
  ds_write_b32 v1, v0 <<
=== A swizzle needs no M0 and no LDS
  ds_swizzle_b32 v1, v0 offset:0x041f
=== lds_direct without M0 | lds=512 | m0-unset | never set
+ s_mov_b32 m0, 0x20000
  s_nop 0
  v_mov_b32 v1, lds_direct <<
=== lds_direct past the declared size | lds=64 | lds-out-of-range | LDS address 64
- s_mov_b32 m0, 0x20040
+ s_mov_b32 m0, 0x2003c
  s_nop 0
  v_mov_b32 v1, lds_direct <<
=== GDS past the size in M0 | | lds-out-of-range | GDS address 16
- s_mov_b32 m0, 16
+ s_mov_b32 m0, 20
  v_mov_b32 v1, 16
  ds_write_b32 v1, v0 gds <<
=== One byte past a buffer | args=buf:u8:63 | global-out-of-range | argument 0
  descriptor -1
+ v_min_u32 v0, 62, v0
  buffer_store_byte v0, v0, s[8:11], 0 offen <<
=== Past the range of a descriptor | args=buf:u8:64 | descriptor-clipped:note | its descriptor
- descriptor 63
+ descriptor 64
  buffer_store_byte v0, v0, s[8:11], 0 offen <<
=== A scalar load past a buffer counts once that part is used | args=buf:u32:3 | global-out-of-range | scalar load
  descriptor -1
  s_load_dwordx4 s[12:15], s[8:9], 0 <<
  s_waitcnt lgkmcnt(0)
- s_cmp_eq_u32 s15, 0
+ s_cmp_eq_u32 s14, 0
  s_cbranch_scc0 done <<
 done:
=== An index that leads past the VGPRs | on=gfx600,gfx701,gfx803 | register-out-of-range | the index in M0
- s_mov_b32 m0, 200
+ s_mov_b32 m0, 1
  v_movreld_b32 v1, v0 <<
=== The same with an indexing mode | on=gfx803,gfx900 | register-out-of-range | the index in M0
- s_set_gpr_idx_on 60, gpr_idx(DST)
+ s_set_gpr_idx_on 1, gpr_idx(DST)
  v_mov_b32 v1, v0 <<
  s_set_gpr_idx_off
=== A relative move without M0 | | m0-unset | index
+ s_mov_b32 m0, 1
  s_nop 0
  s_movrels_b32 s5, s2 <<
=== A VGPR past the allocation | | register-out-of-range | v4 is past the 4 VGPRs
 k:
- v_mov_b32 v4, 0 <<
+ v_mov_b32 v3, 0
  s_endpgm
  .rodata
  .amdhsa_kernel k
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 4
  .end_amdhsa_kernel
=== An SGPR past the allocation | | register-out-of-range | s40 is past
 k:
- s_mov_b32 s40, 0 <<
+ s_mov_b32 s3, 0
  s_endpgm
  .rodata
  .amdhsa_kernel k
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 4
  .end_amdhsa_kernel
=== An SGPR that holds VCC | | register-out-of-range | keeps vcc
 k:
- s_mov_b32 s14, 0 <<
+ s_mov_b32 s9, 0
  v_cmp_eq_u32 vcc, 0, v0 <<
  s_endpgm
  .rodata
  .amdhsa_kernel k
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 10
  .end_amdhsa_kernel
=== Past the private size, but within the wave's share | | private-out-of-range | the 8 bytes of private memory
 k:
- buffer_store_dword v0, off, s[0:3], s5 offset:8 <<
+ buffer_store_dword v0, off, s[0:3], s5 offset:4
  s_endpgm
  .rodata
  .amdhsa_kernel k
  .amdhsa_private_segment_fixed_size 8
  .amdhsa_user_sgpr_private_segment_buffer 1
  .amdhsa_system_sgpr_private_segment_wavefront_offset 1
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 8
  .end_amdhsa_kernel
=== The last round of a compiled loop | lds=1020 | lds-out-of-range
  s_mov_b32 m0, -1
  s_mov_b32 s12, 0
 1:
  v_mov_b32 v3, s12
  ds_write_b8 v3, v0
  s_add_u32 s12, s12, 1
- s_cmp_le_u32 s12, 1020
+ s_cmp_lt_u32 s12, 1020
  s_cbranch_scc1 1b
=== Lanes that run on from one variable into the next | | lds-out-of-range | past the end of 'tile' (256 bytes): lane 63
  .lds tile, 256
  .lds sums, 256
  s_mov_b32 m0, -1
  v_lshlrev_b32 v1, 2, v0
- ds_write_b32 v1, v0 offset:tile + 4 <<
+ ds_write_b32 v1, v0 offset:tile
=== Or out at its start | | lds-out-of-range | at the start of 'sums' (256 bytes): lane 1
  .lds tile, 256
  .lds sums, 256
  s_mov_b32 m0, -1
  v_lshlrev_b32 v1, 2, v0
- ds_write_b32 v1, v0 offset:sums - 8 <<
+ ds_write_b32 v1, v0 offset:sums
=== Lanes may choose between variables
  .lds tile, 256
  .lds sums, 256
  s_mov_b32 m0, -1
  v_and_b32 v1, 31, v0
  v_and_b32 v2, 32, v0
  v_lshlrev_b32 v2, 1, v2
  v_or_b32 v1, v1, v2
  v_lshlrev_b32 v1, 2, v1
  ds_write_b32 v1, v0
=== A counter's address in M0 | lds=64 on=gfx900 | m0-unset:note | from its offset alone
- s_mov_b32 m0, 16
+ s_mov_b32 m0, 0
  s_nop 0
  ds_append v1 <<
=== The address is of no account under an empty descriptor | args=buf:u8:64 | descriptor-clipped:note | the hardware drops it
  descriptor 0
- buffer_store_byte v0, v7, s[8:11], 0 offen <<
=== The same under one of no format | args=buf:u8:64 | descriptor-clipped:note | the hardware drops it
  descriptor 64
  s_mov_b32 s11, 0
- buffer_store_byte v0, v7, s[8:11], 0 offen <<
=== A kernel that owns all of LDS may mask lanes off by their address | on=gfx803,gfx900 | lds-out-of-range:note | the hardware drops it
 k:
  s_mov_b32 m0, -1
- ds_write_b8 v0, v0 offset:65504 <<
+ ds_write_b8 v0, v0 offset:65472
  s_endpgm
  .rodata
  .amdhsa_kernel k
  .amdhsa_group_segment_fixed_size 65536
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 4
  .end_amdhsa_kernel
