; ../case_file.hpp explains the format.
=== An LDS dword | lds=512 on=gfx600,gfx701,gfx803 fine-on=gfx900 | misaligned | down by 2 bytes
  s_mov_b32 m0, -1
- v_mov_b32 v1, 6
+ v_mov_b32 v1, 4
  ds_write_b32 v1, v0 <<
=== Eight bytes of LDS | lds=512 on=gfx600,gfx701,gfx803 fine-on=gfx900 | misaligned | down by 4 bytes
  s_mov_b32 m0, -1
  v_mov_b32 v1, 4
- ds_read_b64 v[2:3], v1 <<
+ ds_read2_b32 v[2:3], v1 offset1:1
=== An LDS atomic | lds=512 | misaligned | atomic at LDS address 1
  s_mov_b32 m0, -1
- v_mov_b32 v1, 1
+ v_mov_b32 v1, 0
  ds_add_u32 v1, v0 <<
=== A scalar load | args=buf:u32:4 | misaligned | byte 2 of argument 0
  s_load_dwordx2 s[8:9], s[0:1], 0
- s_mov_b32 s10, 2
+ s_mov_b32 s10, 4
  s_waitcnt lgkmcnt(0)
  s_load_dword s11, s[8:9], s10 <<
=== A global dword | args=buf:u32:4 on=gfx600 fine-on=gfx701,gfx803,gfx900 | misaligned | gfx600 rounds
  s_load_dwordx2 s[8:9], s[0:1], 0
  s_mov_b32 s10, 16
  s_mov_b32 s11, 0x27fac
  s_waitcnt lgkmcnt(0)
- buffer_load_dword v1, off, s[8:11], 0 offset:1 <<
+ buffer_load_dword v1, off, s[8:11], 0 offset:4
=== lds_direct | lds=512 | misaligned | LDS address 6
- s_mov_b32 m0, 0x20006
+ s_mov_b32 m0, 0x20004
  s_nop 0
  v_mov_b32 v1, lds_direct <<
=== A lane number as the address of a permute | on=gfx803,gfx900 | misaligned | 63 is rounded down to that of lane 15
- v_mov_b32 v1, 63
+ v_mov_b32 v1, 63 * 4
  ds_bpermute_b32 v2, v1, v0 <<
