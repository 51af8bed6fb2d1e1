; ../case_file.hpp explains the format. These are not run: most have their fault on a path that a run would not take.
=== A wait that one path skips | | missing-waitcnt | s_waitcnt lgkmcnt(0)
  s_load_dword s5, s[0:1], 0 <<
  s_cmp_eq_u32 s2, 77
- s_cbranch_scc1 use
  s_waitcnt lgkmcnt(0)
 use:
  v_mov_b32 v1, s5 <<
=== The count must do for the path with the fewest later loads | | missing-waitcnt | s_waitcnt vmcnt(1)
  buffer_load_dword v1, off, s[8:11], 0 <<
  buffer_load_dword v2, off, s[8:11], 0
  s_cbranch_scc1 use
  buffer_load_dword v3, off, s[8:11], 0
 use:
- s_waitcnt vmcnt(2)
+ s_waitcnt vmcnt(1)
  v_mov_b32 v4, v1 <<
=== A load that the next round of its loop uses | | missing-waitcnt | v1 is read
 round:
+ s_waitcnt lgkmcnt(0)
  v_add_f32 v2, v1, v2 <<
  ds_read_b32 v1, v0 <<
  s_cbranch_scc1 round
=== A hazard round a loop | | hazard | and has 1
 round:
+ s_nop 2
  v_readlane_b32 s6, v0, s5 <<
  s_nop 3
  v_readfirstlane_b32 s5, v0 <<
  s_cbranch_scc1 round
=== A hazard on the shorter of two paths | | hazard | s_nop 2
  v_cmp_eq_u32 vcc, 0, v0 <<
- s_cbranch_scc1 use
  s_nop 3
 use:
  v_div_fmas_f32 v1, v0, v0, v0 <<
=== A function that is called with a load in flight | | missing-waitcnt | s5 is read
  s_load_dword s5, s[0:1], 0 <<
  s_getpc_b64 s[8:9]
 here:
  s_add_u32 s8, s8, function - here
  s_addc_u32 s9, s9, 0
  s_swappc_b64 s[30:31], s[8:9]
  v_mov_b32 v2, s5
  s_endpgm
 function:
+ s_waitcnt 0
  v_mov_b32 v1, s5 <<
  s_setpc_b64 s[30:31]
=== What no path reaches is no code
  s_load_dword s5, s[0:1], 0
  s_endpgm
  v_mov_b32 v1, s5
=== A store in flight at a barrier | | missing-waitcnt:note | if another wave uses what it writes
  ds_write_b32 v1, v0 <<
+ s_waitcnt lgkmcnt(0)
  s_barrier <<
=== The data of a store, until seven more have followed it | on=gfx600 | missing-waitcnt | expcnt(6)
  buffer_store_dword v1, off, s[8:11], 0 <<
  .rept 6
  buffer_store_dword v0, off, s[8:11], 0
  .endr
+ buffer_store_dword v0, off, s[8:11], 0
  v_mov_b32 v1, 0 <<
