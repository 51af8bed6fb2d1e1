; The memory instructions of CDNA, in whole launches.

=== The transposing read works in rows of 16 lanes, and can fill AGPRs | on=gfx950 lds=1024
  v_lshlrev_b32 v1, 3, v0
  v_mul_u32_u24 v2, 0x40004, v0
  v_add_u32 v2, 0x10000, v2
  v_add_u32 v3, 0x20002, v2
  ds_write_b64 v1, v[2:3]
  ds_read_b64_tr_b16 a[2:3], v1
  s_waitcnt lgkmcnt(0)
  v_accvgpr_read_b32 v4, a2
  v_accvgpr_read_b32 v5, a3
=> v4@0=0x100000 v5@0=0x300020 v4@6=0x160006 v5@6=0x360026 v4@29=0x5d004d v5@29=0x7d006d v5@63=0xff00ef
finds nothing

=== Unset elements move with the transposing read | on=gfx950 lds=1024
  ; Each lane sets only its first element, and those all go to every fourth lane.
  v_lshlrev_b32 v1, 3, v0
  ds_write_b16 v1, v0
  ds_read_b64_tr_b16 v[2:3], v1
  s_load_dwordx2 s[8:9], s[0:1], 0
  s_waitcnt lgkmcnt(0)
  s_mov_b32 exec_lo, 0x11111111
  s_mov_b32 exec_hi, 0x11111111
  global_store_dwordx2 v1, v[2:3], s[8:9]
=> v2@4=0x50001 v3@4=0xd0009
finds nothing

=== soffset counts in the range check of a load into LDS, and a lane outside writes 0 | on=gfx950 lds=1024
  s_load_dwordx2 s[8:9], s[0:1], 0
  s_waitcnt lgkmcnt(0)
  s_mov_b32 s10, 64
  s_mov_b32 s11, 0x20000
  s_mov_b32 s12, 32
  s_mov_b32 m0, 0
  v_lshlrev_b32 v1, 2, v0
  v_mov_b32 v2, 0x55
  ds_write_b32 v1, v2
  s_waitcnt lgkmcnt(0)
  buffer_load_dword v1, s[8:11], s12 offen lds
  s_waitcnt vmcnt(0)
  ds_read_b32 v3, v1
  s_waitcnt lgkmcnt(0)
=> v3@0=0x1008 v3@7=0x100f v3@8=0 v3@40=0

=== Four dwords a lane go to the top of 160 KiB | on=gfx950 lds=163840
  s_load_dwordx2 s[8:9], s[0:1], 0
  s_mov_b32 m0, 163840 - 1024
  v_lshlrev_b32 v1, 4, v0
  s_waitcnt lgkmcnt(0)
  global_load_lds_dwordx4 v1, s[8:9]
  v_add_u32 v2, 163840 - 1024, v1
  s_waitcnt vmcnt(0)
  ds_read_b128 v[4:7], v2
  s_waitcnt lgkmcnt(0)
=> v4@0=0x1000 v5@2=0x1009 v7@63=0x10ff
finds nothing

=== LDS is allocated in steps of 1280 bytes | on=gfx950 lds=100
  v_mov_b32 v1, 0x400
  v_mov_b32 v2, 5
  ds_write_b32 v1, v2
  ds_read_b32 v3, v1
  s_waitcnt lgkmcnt(0)
=> v3=5
finds lds-out-of-range

=== Before gfx950 the steps are 512 bytes | on=gfx942 lds=100
  v_mov_b32 v1, 0x400
  v_mov_b32 v2, 5
  ds_write_b32 v1, v2
  ds_read_b32 v3, v1
  s_waitcnt lgkmcnt(0)
=> v3=0
finds lds-out-of-range

=== With ECC a d16 load clears, and so sets, the other half | on=gfx908,gfx90a,gfx942,gfx950
  s_load_dwordx2 s[8:9], s[0:1], 0
  s_waitcnt lgkmcnt(0)
  v_lshlrev_b32 v1, 2, v0
  global_load_short_d16_hi v5, v1, s[8:9]
  s_waitcnt vmcnt(0)
  global_store_dword v1, v5, s[8:9]
=> v5@2=0x10020000
finds nothing

=== Code that turns ECC off keeps it | on=gfx90a
  .amdgcn_target "amdgcn-amd-amdhsa--gfx90a:sramecc-"
  s_load_dwordx2 s[8:9], s[0:1], 0
  s_waitcnt lgkmcnt(0)
  v_mov_b32 v1, 8
  v_mov_b32 v2, 0x55555555
  global_load_short_d16_hi v2, v1, s[8:9]
  s_waitcnt vmcnt(0)
=> v2=0x10025555
