; ../case_file.hpp explains the format. v1 is 4 times the work-item's id, and v2 is 0.
.macro prepare
  s_load_dwordx2 s[8:9], s[0:1], 0
  s_mov_b32 s10, 4096
  s_mov_b32 s11, 0x27fac
  s_mov_b32 m0, -1
  v_lshlrev_b32 v1, 2, v0
  v_mov_b32 v2, 0
  s_waitcnt lgkmcnt(0)
.endm
; Workgroup 0 waits at \flag for workgroup 1.
.macro await flag
1:
  v_mov_b32 v5, 0
  buffer_atomic_or v5, off, s[8:11], 0 offset:\flag glc
  s_waitcnt vmcnt(0)
  v_cmp_eq_u32 vcc, 0, v5
  s_cbranch_vccnz 1b
.endm
.macro raise flag
  s_waitcnt 0
  v_mov_b32 v6, 1
  buffer_atomic_or v6, off, s[8:11], 0 offset:\flag
.endm
=== A load, then another wave's store | args=buf:u32:1024 local=128 lds=512 | lds-race | put a barrier
  prepare
  ds_write_b32 v1, v0
  v_xor_b32 v3, 0x100, v1
  s_waitcnt lgkmcnt(0)
  s_barrier
  ds_read_b32 v4, v3 <<
  s_waitcnt lgkmcnt(0)
+ s_barrier
  ds_write_b32 v1, v4 <<
=== One dword at the border of two waves | args=buf:u32:1024 local=128 lds=516 | lds-race | lane 63
  prepare
  ds_write_b32 v1, v0 <<
  s_waitcnt lgkmcnt(0)
+ s_barrier
  ds_read_b32 v4, v1 offset:4 <<
=== A load that comes too early is a race, and nothing else | args=buf:u32:1024 local=128 lds=512 | lds-race
  prepare
  ds_write_b32 v1, v0 <<
  v_xor_b32 v3, 0x100, v1
  s_waitcnt lgkmcnt(0)
+ s_barrier
  ds_read_b32 v4, v3 <<
  s_waitcnt lgkmcnt(0)
  buffer_store_dword v4, v1, s[8:11], 0 offen
=== Stores of different values | args=buf:u32:1024 local=128 lds=4 | lds-race | store at LDS address 0 races with a store
  prepare
- v_lshrrev_b32 v3, 6, v0
+ v_mov_b32 v3, 7
  ds_write_b32 v2, v3 <<
=== Each wave loads the value that all store | args=buf:u32:1024 local=256 lds=4
  prepare
  ds_write_b32 v2, v2
  ds_read_b32 v3, v2
=== An equal store races with the value that was replaced | args=buf:u32:1024 local=128 lds=4 | lds-race
  prepare
  v_cmp_gt_u32 vcc, 64, v0
  s_cbranch_vccz all
- ds_write_b32 v2, v0
 all:
  v_mov_b32 v3, 99
  ds_write_b32 v2, v3
=== Bytes of one dword do not race | args=buf:u32:1024 local=256 lds=4 | lds-race | LDS address 0
  prepare
- v_lshrrev_b32 v3, 7, v0
+ v_lshrrev_b32 v3, 6, v0
  ds_write_b8 v3, v0 <<
=== Lanes of one wave do not race | args=buf:u32:1024 lds=256
  prepare
  ds_write_b32 v1, v0
  v_xor_b32 v3, 4, v1
  ds_read_b32 v4, v3
  ds_write_b32 v2, v0
=== An atomic and a load | args=buf:u32:1024 local=128 lds=4 | lds-race | atomic
  prepare
  ds_write_b32 v2, v2
  s_waitcnt lgkmcnt(0)
  s_barrier
  ds_add_u32 v2, v0 <<
  s_waitcnt lgkmcnt(0)
+ s_barrier
  ds_read_b32 v3, v2 <<
=== Waves of a workgroup in global memory | args=buf:u32:1024 local=128 | global-race | of the same workgroup
  prepare
  buffer_store_dword v0, v1, s[8:11], 0 offen <<
  v_xor_b32 v3, 0x100, v1
  s_waitcnt vmcnt(0)
+ s_barrier
  buffer_load_dword v4, v3, s[8:11], 0 offen <<
=== A barrier does not order workgroups | args=buf:u32:1024 global=128 | global-race | by workgroup (0,0,0)
  prepare
  s_lshl_b32 s5, s2, 8
  buffer_store_dword v0, v1, s[8:11], s5 offen <<
  s_waitcnt vmcnt(0)
  s_barrier
- s_xor_b32 s5, s5, 0x100
  buffer_load_dword v4, v1, s[8:11], s5 offen <<
=== A scalar load | args=buf:u32:1024 global=128 | global-race | byte 0 of argument 0
  prepare
- s_load_dword s5, s[8:9], 0 <<
  buffer_store_dword v2, off, s[8:11], 0 <<
=== Data is handed over through an atomic | args=buf:u32:1024 global=128 | global-race
  prepare
  s_cmp_eq_u32 s2, 0
  s_cbranch_scc1 consumer
- raise 2048
  buffer_store_dword v0, v1, s[8:11], 0 offen <<
+ raise 2048
  s_endpgm
 consumer:
  await 2048
  buffer_load_dword v4, v1, s[8:11], 0 offen <<
=== Another flag hands nothing over | args=buf:u32:1024 global=192 | global-race
  prepare
  s_cmp_eq_u32 s2, 2
  s_cbranch_scc1 consumer
  s_cmp_eq_u32 s2, 1
  s_cbranch_scc1 bystander
  buffer_store_dword v0, v1, s[8:11], 0 offen <<
  raise 2048
  s_endpgm
 bystander:
+ await 2048
  raise 2052
  s_endpgm
 consumer:
  await 2052
  buffer_load_dword v4, v1, s[8:11], 0 offen <<
=== An atomic that returns nothing orders nothing after it | args=buf:u32:1024 global=128 | global-race
  prepare
  s_cmp_eq_u32 s2, 1
  s_cbranch_scc1 consumer
  buffer_store_dword v0, v1, s[8:11], 0 offen <<
  raise 2048
  s_endpgm
 consumer:
- raise 2048
+ await 2048
  buffer_load_dword v4, v1, s[8:11], 0 offen <<
=== A load with glc may wait for an atomic | args=buf:u32:1024 global=128
  prepare
  s_cmp_eq_u32 s2, 0
  s_cbranch_scc1 consumer
  buffer_store_dword v0, v1, s[8:11], 0 offen
  raise 2048
  s_endpgm
 consumer:
  buffer_load_dword v5, off, s[8:11], 0 offset:2048 glc
  s_waitcnt vmcnt(0)
  v_cmp_eq_u32 vcc, 0, v5
  s_cbranch_vccnz consumer
  buffer_load_dword v4, v1, s[8:11], 0 offen
=== Workgroups in GDS | args=buf:u32:1024 global=128 | lds-race | GDS address 0
  prepare
  s_mov_b32 m0, 256
  v_mov_b32 v3, s2
- ds_write_b32 v1, v3 gds <<
+ ds_max_u32 v1, v3 gds
=== A load that a select discards in the other waves | args=buf:u32:1024 local=192 lds=4 | lds-race | lane 1,
  prepare
  v_cmp_eq_u32 vcc, 64, v0
  s_and_saveexec_b64 s[12:13], vcc
  ds_write_b32 v2, v0 <<
  s_mov_b64 exec, s[12:13]
  ds_read_b32 v3, v2 <<
- v_cmp_eq_u32 vcc, 129, v0
  s_waitcnt lgkmcnt(0)
  v_or_b32 v3, 1, v3
  v_cndmask_b32 v4, 0, v3, vcc
  buffer_store_dword v4, v1, s[8:11], 0 offen
=== A load whose value is overwritten on every path | args=buf:u32:1024 local=128 lds=512 | lds-race
  prepare
  ds_write_b32 v1, v0 <<
  v_xor_b32 v3, 0x100, v1
  ds_read_b32 v4, v3 <<
  s_waitcnt lgkmcnt(0)
- s_cmp_eq_u32 s2, 0
- s_cbranch_scc1 keep
  v_mov_b32 v4, 0
 keep:
  buffer_store_dword v4, v1, s[8:11], 0 offen
=== A flag that a plain store sets and a load with glc reads | args=buf:u32:1024 global=128 | global-race
  prepare
  s_cmp_eq_u32 s2, 0
  s_cbranch_scc1 consumer
  v_mov_b32 v6, 1
- buffer_store_dword v6, off, s[8:11], 0 offset:2048
  buffer_store_dword v0, v1, s[8:11], 0 offen <<
  s_waitcnt 0
+ buffer_store_dword v6, off, s[8:11], 0 offset:2048
  s_endpgm
 consumer:
  buffer_load_dword v5, off, s[8:11], 0 offset:2048 glc
  s_waitcnt vmcnt(0)
  v_cmp_eq_u32 vcc, 0, v5
  s_cbranch_vccnz consumer
  buffer_load_dword v4, v1, s[8:11], 0 offen <<
=== A lock that a plain store opens | args=buf:u32:1024 global=192
  prepare
  s_mov_b64 exec, 1
 try:
  v_mov_b32 v5, 1
  buffer_atomic_swap v5, off, s[8:11], 0 offset:2048 glc
  s_waitcnt vmcnt(0)
  v_cmp_ne_u32 vcc, 0, v5
  s_cbranch_vccnz try
  v_mov_b32 v3, s2
  buffer_store_dword v3, off, s[8:11], 0
  s_waitcnt vmcnt(0)
  buffer_store_dword v2, off, s[8:11], 0 offset:2048
=== Polling a flag in LDS | args=buf:u32:1024 local=128 lds=8 | lds-race
  prepare
  ds_write_b32 v2, v2
  s_waitcnt lgkmcnt(0)
  s_barrier
  v_cmp_gt_u32 vcc, 64, v0
  s_cbranch_vccnz poll
  v_mov_b32 v6, 1
- ds_write_b32 v2, v6
  ds_write_b32 v2, v6 offset:4 <<
+ ds_write_b32 v2, v6
  s_endpgm
 poll:
  ds_read_b32 v5, v2
  s_waitcnt lgkmcnt(0)
  v_cmp_eq_u32 vcc, 0, v5
  s_cbranch_vccnz poll
  ds_read_b32 v4, v2 offset:4 <<
=== Polling a flag in LDS, with a jump before the test | args=buf:u32:1024 local=128 lds=8 | lds-race
  prepare
  ds_write_b32 v2, v2
  s_waitcnt lgkmcnt(0)
  s_barrier
  v_cmp_gt_u32 vcc, 64, v0
  s_cbranch_vccnz poll
  v_mov_b32 v6, 1
- ds_write_b32 v2, v6
  ds_write_b32 v2, v6 offset:4 <<
+ ds_write_b32 v2, v6
  s_endpgm
 test:
  v_cmp_eq_u32 vcc, 0, v5
  s_cbranch_vccz done
 poll:
  ds_read_b32 v5, v2
  s_waitcnt lgkmcnt(0)
  s_branch test
 done:
  ds_read_b32 v4, v2 offset:4 <<
=== Polling a flag in LDS through lds_direct, behind a computed jump | args=buf:u32:1024 local=128 lds=8 | lds-race
  prepare
  ds_write_b32 v2, v2
  s_waitcnt lgkmcnt(0)
  s_barrier
  v_readfirstlane_b32 s14, v0
  s_cmp_lt_u32 s14, 64
  s_cselect_b32 s14, poll - set, 0
  s_add_u32 s14, s14, set - here
  s_getpc_b64 s[12:13]
 here:
  s_add_u32 s12, s12, s14
  s_addc_u32 s13, s13, 0
  s_setpc_b64 s[12:13]
 set:
  v_mov_b32 v6, 1
- ds_write_b32 v2, v6
  ds_write_b32 v2, v6 offset:4 <<
+ ds_write_b32 v2, v6
  s_endpgm
 poll:
  s_mov_b32 m0, 0x20000
  s_nop 0
  v_cmp_eq_u32 vcc, lds_direct, v2
  s_cbranch_vccnz poll
  s_mov_b32 m0, -1
  ds_read_b32 v4, v2 offset:4 <<
=== Atomics on addresses of a wave's own order nothing | args=buf:u32:1024 local=128 lds=512 | lds-race
  prepare
  ds_write_b32 v1, v0 <<
  v_mov_b32 v5, 1
  buffer_atomic_add v5, v1, s[8:11], 0 offen glc
  s_waitcnt 0
  buffer_atomic_add v5, v1, s[8:11], 0 offen glc
  s_waitcnt 0
+ s_barrier
  v_and_b32 v3, 255, v1
  ds_read_b32 v4, v3 <<
=== Polling a counter through lds_direct | args=buf:u32:1024 local=128 lds=8 | lds-race
  prepare
  ds_write_b32 v2, v2
  s_waitcnt lgkmcnt(0)
  s_barrier
  v_cmp_gt_u32 vcc, 64, v0
  s_cbranch_vccnz poll
- ds_add_u32 v2, v0
  ds_write_b32 v2, v2 offset:4 <<
+ ds_add_u32 v2, v0
  s_endpgm
 poll:
  s_mov_b32 m0, 0x20000
  s_nop 0
  v_cmp_eq_u32 vcc, lds_direct, v2
  s_cbranch_vccnz poll
  s_mov_b32 m0, -1
  ds_read_b32 v4, v2 offset:4 <<
