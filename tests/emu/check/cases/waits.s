; ../case_file.hpp explains the format.
.macro prepare
  s_load_dwordx2 s[8:9], s[0:1], 0
  s_mov_b32 s10, 1024
  s_mov_b32 s11, 0x27fac
  s_mov_b32 m0, -1
  v_lshlrev_b32 v1, 2, v0
  s_waitcnt lgkmcnt(0)
.endm
=== A scalar load | args=u32:1 | missing-waitcnt | s_waitcnt lgkmcnt(0)
  s_load_dword s5, s[0:1], 0 <<
+ s_waitcnt lgkmcnt(0)
  v_mov_b32 v1, s5 <<
=== Scalar loads complete in any order | args=u32:1 | missing-waitcnt | s_waitcnt lgkmcnt(0)
  s_load_dword s5, s[0:1], 0 <<
  s_load_dword s6, s[0:1], 0
- s_waitcnt lgkmcnt(1)
+ s_waitcnt lgkmcnt(0)
  s_mov_b32 s7, s5 <<
=== So one may not overwrite another | args=u32:1 | missing-waitcnt | s5 is overwritten
  s_load_dword s5, s[0:1], 0 <<
+ s_waitcnt lgkmcnt(0)
  s_load_dword s5, s[0:1], 0 <<
=== The count that would do | args=buf:u32:256 | missing-waitcnt | s_waitcnt vmcnt(2)
  prepare
  buffer_load_dword v2, v1, s[8:11], 0 offen <<
  buffer_load_dword v3, v1, s[8:11], 0 offen
  buffer_store_dword v0, v1, s[8:11], 0 offen
- s_waitcnt vmcnt(3)
+ s_waitcnt vmcnt(2)
  v_mov_b32 v4, v2 <<
=== The wrong counter | args=buf:u32:256 lds=256 | missing-waitcnt | s_waitcnt lgkmcnt(0)
  prepare
  ds_read_b32 v2, v1 <<
- s_waitcnt vmcnt(0)
+ s_waitcnt lgkmcnt(0)
  v_mov_b32 v4, v2 <<
=== A scalar load may overtake an LDS load | args=buf:u32:256 lds=256 | missing-waitcnt | s_waitcnt lgkmcnt(0)
  prepare
  ds_read_b32 v2, v1 <<
- s_load_dword s5, s[0:1], 0
+ ds_read_b32 v3, v1
  s_waitcnt lgkmcnt(1)
  v_mov_b32 v4, v2 <<
=== Overwriting a pending register | args=buf:u32:256 | missing-waitcnt | v3 is overwritten
  prepare
  buffer_load_dwordx2 v[2:3], v1, s[8:11], 0 offen <<
+ s_waitcnt vmcnt(0)
  v_mov_b32 v3, 0 <<
=== Loads of one queue may overwrite each other | args=buf:u32:256 lds=256
  prepare
  buffer_load_dword v2, v1, s[8:11], 0 offen
  buffer_load_dword v2, v1, s[8:11], 0 offen
  ds_read_b32 v3, v1
  ds_read_b32 v3, v1
=== Other lanes are free | args=buf:u32:256
  prepare
  s_mov_b64 exec, 1
  buffer_load_dword v2, v1, s[8:11], 0 offen
  s_not_b64 exec, exec
  v_mov_b32 v2, 0
=== A barrier waits for nothing | args=buf:u32:256 lds=512 local=128 | missing-waitcnt | v2 is read
  prepare
  ds_read_b32 v2, v1 <<
+ s_waitcnt lgkmcnt(0)
  s_barrier
  ds_write_b32 v1, v2 <<
=== A swizzle takes time too | | missing-waitcnt | ds_swizzle_b32
  ds_swizzle_b32 v1, v0 offset:0x041f <<
+ s_waitcnt lgkmcnt(0)
  v_mov_b32 v2, v1 <<
=== Flat loads from global memory retire in order | args=buf:u32:256 on=gfx701,gfx803,gfx900 | missing-waitcnt | vmcnt(1)
  prepare
  v_mov_b32 v2, s8
  v_mov_b32 v3, s9
  flat_load_dword v4, v[2:3] <<
  flat_load_dword v5, v[2:3]
+ s_waitcnt vmcnt(1)
  v_mov_b32 v6, v4 <<
=== A flat load from LDS | lds=256 on=gfx900 | missing-waitcnt | lgkmcnt(0)
  s_mov_b64 s[8:9], src_shared_base
  v_mov_b32 v2, 0
  v_mov_b32 v3, s9
  flat_load_dword v4, v[2:3] <<
- s_waitcnt vmcnt(0)
+ s_waitcnt vmcnt(0) lgkmcnt(0)
  v_mov_b32 v6, v4 <<
=== LDS that a load will fill | args=buf:u32:256 lds=256 | missing-waitcnt | LDS address 0, which
  prepare
  s_mov_b32 m0, 0
  s_nop 0
  buffer_load_dword v1, s[8:11], 0 offen lds <<
  s_mov_b32 m0, -1
+ s_waitcnt vmcnt(0)
  ds_read_b32 v2, v1 <<
=== The same, read by another wave | args=buf:u32:256 lds=256 local=128 | missing-waitcnt | before the barrier
  prepare
  v_cmp_gt_u32 vcc, 64, v0
  s_cbranch_vccnz wait
  s_mov_b32 m0, 0
  s_nop 0
  buffer_load_dword v1, s[8:11], 0 offen lds <<
+ s_waitcnt vmcnt(0)
 wait:
  s_barrier
  s_cbranch_vccz done
  ds_read_b32 v2, v1 <<
 done:
=== gfx6 reads a store's data late | args=buf:u32:256 on=gfx600 fine-on=gfx701,gfx900 | missing-waitcnt | expcnt(0)
  prepare
  buffer_store_dword v0, v1, s[8:11], 0 offen <<
+ s_waitcnt expcnt(0)
  v_mov_b32 v0, 0 <<
=== A wait that a compiled loop skips once | args=buf:u32:256 lds=512 | missing-waitcnt | lgkmcnt(0)
  prepare
  ds_write_b32 v1, v0
  s_mov_b32 s12, 0
 1:
  ds_read_b32 v3, v1
  s_cmp_eq_u32 s12, 200
- s_cbranch_scc1 2f
  s_waitcnt lgkmcnt(0)
 2:
  v_mov_b32 v2, v3
  s_add_u32 s12, s12, 1
  s_cmp_lt_u32 s12, 300
  s_cbranch_scc1 1b
=== A store with seven more behind it has read its data | args=buf:u32:256 on=gfx600 | missing-waitcnt | expcnt(6)
  prepare
  v_mov_b32 v2, 1
  buffer_store_dword v2, v1, s[8:11], 0 offen <<
  .rept 6
  buffer_store_dword v0, v1, s[8:11], 0 offen
  .endr
+ buffer_store_dword v0, v1, s[8:11], 0 offen
  v_mov_b32 v2, 0 <<
=== A store in flight at a barrier | args=buf:u32:256 local=128 | missing-waitcnt | put `s_waitcnt vmcnt(0)` before the barrier
  prepare
  v_xor_b32 v2, 256, v1
  buffer_store_dword v0, v1, s[8:11], 0 offen <<
+ s_waitcnt vmcnt(0)
  s_barrier
  buffer_load_dword v3, v2, s[8:11], 0 offen <<
=== The same in LDS, where a wait after the barrier is no help | args=buf:u32:256 local=128 lds=1024 | missing-waitcnt | lgkmcnt(1)
  prepare
  v_xor_b32 v2, 256, v1
  ds_write_b32 v1, v0 <<
  ds_write_b32 v1, v0 offset:512
+ s_waitcnt lgkmcnt(1)
  s_barrier
  s_waitcnt lgkmcnt(0)
  ds_read_b32 v3, v2 <<
=== But a flag after the barrier is | args=buf:u32:256 local=128 lds=1024 | missing-waitcnt | before the barrier
  prepare
  v_mov_b32 v2, 0
  ds_write_b32 v2, v2 offset:512
  s_waitcnt lgkmcnt(0)
  s_barrier
  ds_write_b32 v1, v0 <<
  s_barrier
  v_cmp_gt_u32 vcc, 64, v0
  s_cbranch_vccnz poll
  ds_add_u32 v2, v0 offset:512
  s_endpgm
 poll:
+ s_mov_b32 m0, 0x20200
+ s_nop 0
+ v_cmp_eq_u32 vcc, lds_direct, v2
+ s_cbranch_vccnz poll
+ s_mov_b32 m0, -1
  ds_read_b32 v3, v1 offset:256 <<
=== A store that no other wave depends on may stay in flight | args=buf:u32:256 local=128
  prepare
  buffer_store_dword v0, v1, s[8:11], 0 offen
  s_barrier
  buffer_load_dword v3, v1, s[8:11], 0 offen
=== A load into LDS that its wave waits for after the barrier | args=buf:u32:256 lds=256 local=128 | missing-waitcnt | before the barrier
  prepare
  v_cmp_gt_u32 vcc, 64, v0
  s_cbranch_vccz wait
  s_mov_b32 m0, 0
  s_nop 0
  buffer_load_dword v1, s[8:11], 0 offen lds <<
+ s_waitcnt vmcnt(0)
 wait:
  s_barrier
  s_waitcnt vmcnt(0)
  s_cbranch_vccnz done
  v_and_b32 v1, 255, v1
  ds_read_b32 v2, v1 <<
 done:
