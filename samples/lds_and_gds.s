; LDS belongs to one workgroup of one launch: the next finds garbage there. GDS belongs to the device,
; and keeps its contents. The first launch stores a number in both, and the second only reads.
;
;   gcnemu run lds_and_gds.toml

NUMBER = 1234

  s_load_dword s5, s[0:1], 0              ; (whether to store)
  s_mov_b32 m0, 4                         ; For LDS the limit; for GDS, base 0 << 16 | size 4.
  v_mov_b32 v1, 0
  s_waitcnt lgkmcnt(0)
  s_cmp_eq_u32 s5, 0
  s_cbranch_scc1 read

  v_mov_b32 v2, NUMBER
  ds_write_b32 v1, v2
  ds_write_b32 v1, v2 gds
  s_waitcnt lgkmcnt(0) expcnt(0)

read:
  ds_read_b32 v2, v1
  ds_read_b32 v3, v1 gds
  s_waitcnt lgkmcnt(0) expcnt(0)
  v_readfirstlane_b32 s6, v2              ; s6 = what LDS holds
  v_readfirstlane_b32 s7, v3              ; s7 = what GDS holds
  s_cmp_eq_u32 s6, NUMBER                 ; SCC = LDS has the number
