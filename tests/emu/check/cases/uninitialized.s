; ../case_file.hpp explains the format. v1 is 4 times the work-item's id.
.macro prepare
  s_load_dwordx2 s[8:9], s[0:1], 0
  s_mov_b32 s10, 1024
  s_mov_b32 s11, 0x27fac
  s_mov_b32 m0, -1
  v_lshlrev_b32 v1, 2, v0
  s_waitcnt lgkmcnt(0)
.endm
=== One lane of LDS decides a branch | args=buf:u32:256 lds=256 | lds-uninitialized | LDS address 252
  prepare
- s_mov_b32 exec_hi, 0x7fffffff
  ds_write_b32 v1, v0
  s_mov_b64 exec, -1
  ds_read_b32 v7, v1 <<
  s_waitcnt lgkmcnt(0)
  v_cmp_eq_u32 vcc, 0x12345, v7
  s_cbranch_vccz done <<
 done:
=== A load whose result goes unused | args=buf:u32:256 lds=256
  prepare
  ds_read_b32 v7, v1
  s_waitcnt lgkmcnt(0)
  v_mul_f32 v3, v7, v7
  ds_write_b32 v1, v3
=== The value is followed through arithmetic and LDS | args=buf:u32:256 lds=512 | lds-uninitialized | is given
  prepare
+ ds_write_b32 v1, v0
  ds_read_b32 v7, v1 <<
  s_waitcnt lgkmcnt(0)
  v_add_f32 v7, 1.0, v7
  ds_write_b32 v1, v7 offset:256
  ds_read_b32 v3, v1 offset:256
  s_waitcnt lgkmcnt(0)
  buffer_store_dword v3, v1, s[8:11], 0 offen <<
=== A counter that was never cleared | args=buf:u32:256 lds=256 | lds-uninitialized
  prepare
+ ds_write_b32 v1, v0
  ds_add_u32 v1, v0
  ds_read_b32 v3, v1 <<
  s_waitcnt lgkmcnt(0)
  buffer_store_dword v3, v1, s[8:11], 0 offen <<
=== lds_direct | args=buf:u32:256 lds=256 | lds-uninitialized | LDS address 8
  prepare
+ ds_write_b32 v1, v0
  s_mov_b32 m0, 0x20008
  s_waitcnt lgkmcnt(0)
  v_mov_b32 v3, lds_direct <<
  buffer_store_dword v3, v1, s[8:11], 0 offen <<
=== An address | args=buf:u32:256 lds=256 | register-uninitialized | the address depends on
  prepare
+ v_mov_b32 v7, 0
  v_and_b32 v3, 0xfc, v7 <<
  ds_write_b32 v3, v0 <<
=== A register is stored | args=buf:u32:256 | register-uninitialized | v7, which was read before it was written
  prepare
+ v_mov_b32 v7, 0
  buffer_store_dword v7, v1, s[8:11], 0 offen <<
=== Lanes that were masked off when it was written | args=buf:u32:256 | register-uninitialized | lanes 32-63
  prepare
- s_mov_b32 exec_hi, 0
  v_mov_b32 v7, 0
  s_mov_b64 exec, -1
  buffer_store_dword v7, v1, s[8:11], 0 offen <<
=== SCC | | register-uninitialized | s5
+ s_mov_b32 s5, 3
  s_cmp_eq_u32 s5, 77 <<
  s_cbranch_scc1 done <<
 done:
=== Masking lanes off is a branch | | register-uninitialized | this branch depends on
+ v_mov_b32 v5, 3
  v_cmp_lt_f32 vcc, 0, v5 <<
  s_and_saveexec_b64 s[6:7], vcc <<
=== A mask clears what is undefined | args=buf:u32:256 | register-uninitialized
  prepare
  v_lshlrev_b32 v7, 16, v3 <<
  v_or_b32 v7, v7, v0
- v_and_b32 v7, 0x1ffff, v7
+ v_and_b32 v7, 0xffff, v7
  v_cmp_gt_u32 vcc, 1000, v7
  s_and_b64 exec, exec, vcc <<
=== Carries go upwards only | args=buf:u32:256 on=gfx701,gfx803,gfx900 | register-uninitialized
  prepare
  v_mov_b32 v7, 5
  v_mad_u64_u32 v[4:5], s[12:13], v0, v0, v[7:8] <<
- buffer_store_dword v5, v1, s[8:11], 0 offen <<
+ buffer_store_dword v4, v1, s[8:11], 0 offen
=== A select takes only one side | args=buf:u32:256 | register-uninitialized | lane 63
  prepare
- v_cmp_gt_u32 vcc, 63, v0
+ v_cmp_gt_u32 vcc, 64, v0
  v_cndmask_b32 v7, v3, v0, vcc <<
  buffer_store_dword v7, v1, s[8:11], 0 offen <<
=== A register is cleared with itself | args=buf:u32:256 | register-uninitialized
  prepare
- v_xor_b32 v7, v7, v3 <<
+ v_xor_b32 v7, v7, v7
  buffer_store_dword v7, v1, s[8:11], 0 offen <<
=== A lane mask is built up in a register that was never written | | register-uninitialized | lanes 32-63
  s_mov_b32 exec_hi, 0
  v_cmp_lt_u32 vcc, 7, v0
  s_andn2_b64 s[6:7], s[6:7], exec <<
  s_or_b64 s[6:7], s[6:7], vcc
- s_mov_b64 exec, -1
  s_and_saveexec_b64 s[8:9], s[6:7] <<
=== SGPRs are spilt to lanes | | register-uninitialized | v3
  v_writelane_b32 v3, s2, 5
- v_readlane_b32 s6, v3, 4 <<
+ v_readlane_b32 s6, v3, 5
  s_cmp_eq_u32 s6, 0
  s_cbranch_scc1 done <<
 done:
=== DPP leaves a lane as it was | args=buf:u32:256 on=gfx803,gfx900 | register-uninitialized | lanes 0, 16, 32, 48
  prepare
- v_mov_b32_dpp v7, v0 row_shr:1 <<
+ v_mov_b32_dpp v7, v0 row_shr:1 bound_ctrl:0
  buffer_store_dword v7, v1, s[8:11], 0 offen <<
=== A permute takes another lane's value | args=buf:u32:256 on=gfx803,gfx900 | register-uninitialized
  prepare
  v_writelane_b32 v7, 9, 1
- v_mov_b32 v3, 8
+ v_mov_b32 v3, 4
  ds_bpermute_b32 v4, v3, v7 <<
  s_waitcnt lgkmcnt(0)
  buffer_store_dword v4, v1, s[8:11], 0 offen <<
=== One half is loaded and the other is not | args=buf:u32:256 on=gfx900 | register-uninitialized
  prepare
  buffer_load_short_d16 v7, v1, s[8:11], 0 offen
  s_waitcnt vmcnt(0)
  v_pk_add_f16 v7, v7, v7 <<
- buffer_store_short_d16_hi v7, v1, s[8:11], 0 offen <<
+ buffer_store_short v7, v1, s[8:11], 0 offen
=== An indexed register | args=buf:u32:256 on=gfx600,gfx701,gfx803 | register-uninitialized | v4
  prepare
  v_mov_b32 v3, 0
- s_mov_b32 m0, 2
+ s_mov_b32 m0, 1
  v_movrels_b32 v5, v2 <<
  buffer_store_dword v5, v1, s[8:11], 0 offen <<
=== Padding is copied, but may not be used | args=buf:u32:256 lds=256 | global-uninitialized | byte 1 of argument 0
  prepare
  ds_write_b8 v1, v0
  ds_read_b32 v7, v1
  s_waitcnt lgkmcnt(0)
  buffer_store_dword v7, v1, s[8:11], 0 offen
- buffer_load_ubyte v3, v1, s[8:11], 0 offen offset:1 <<
+ buffer_load_ubyte v3, v1, s[8:11], 0 offen
  s_waitcnt vmcnt(0)
  v_cmpx_eq_u32 vcc, 0, v3 <<
=== A select on a mask that was never set | args=buf:u32:256 | register-uninitialized | vcc
  prepare
+ s_mov_b64 vcc, 0
  v_cndmask_b32 v3, v0, v1, vcc <<
  buffer_store_dword v3, v1, s[8:11], 0 offen <<
=== Half of a wide store is no padding | args=buf:u32:256 | register-uninitialized | v4
  prepare
+ v_mov_b32 v4, 0
  v_lshlrev_b32 v3, 3, v0
  buffer_store_dwordx2 v[3:4], v3, s[8:11], 0 offen <<
=== Nor is a byte that was extended | args=buf:u32:256 lds=256 | lds-uninitialized
  prepare
+ ds_write_b8 v1, v0
  ds_read_u8 v3, v1 <<
  s_waitcnt lgkmcnt(0)
  buffer_store_dword v3, v1, s[8:11], 0 offen <<
=== A sum in a loop that is compiled | args=buf:u32:256 | register-uninitialized | from v3
  prepare
+ v_mov_b32 v3, 0
  s_mov_b32 s12, 0
 1:
  v_add_f32 v3, v3, v0 <<
  v_mov_b32 v4, v3
  v_mul_f32 v5, v5, v4
  v_mov_b32 v5, v0
  s_add_u32 s12, s12, 1
  s_cmp_lt_u32 s12, 300
  s_cbranch_scc1 1b
  buffer_store_dword v5, v1, s[8:11], 0 offen
  buffer_store_dword v4, v1, s[8:11], 0 offen <<
=== SCC as a lane number | args=buf:u32:256 | register-uninitialized | v3
  prepare
  v_writelane_b32 v3, 5, 1
- s_cmp_eq_u32 0, 1
+ s_cmp_eq_u32 1, 1
  v_readlane_b32 s12, v3, src_scc <<
  v_mov_b32 v4, s12
  buffer_store_dword v4, v1, s[8:11], 0 offen <<
