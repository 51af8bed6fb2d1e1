; The hardware keeps every LDS access inside its workgroup's window, and up to gfx8 below M0 too.
; A store outside vanishes and a load gives 0, without a word. Add --check to be told.
;
; Two workgroups have neighbouring windows of 512 bytes. Each fills its own, tries two stray stores,
; and then shows what it holds.
;
;   gcnemu run stray_stores.toml
.include "macros.inc"

  s_load_dwordx4 s[12:15], s[0:1], 0      ; (out, counter)
  s_waitcnt lgkmcnt(0)
  describe_buffer 4, 12
  describe_buffer 8, 14

  s_mov_b32 m0, -1
  v_lshlrev_b32 v1, 2, v0
  v_mad_u32_u24 v2, s2, 1, 1              ; Group 0 fills with 1, and group 1 with 2.
  ds_write_b32 v1, v2
  ds_write_b32 v1, v2 offset:256
  s_waitcnt lgkmcnt(0)
  count 8, 1
  wait_for 8, 2                           ; Both windows are filled.

  v_mov_b32 v2, 0xbad
  ds_write_b32 v1, v2 offset:512          ; Past the window: for group 0, right where group 1's begins.
  ds_read_b32 v4, v1 offset:512           ; Neither 0xbad nor the neighbour's 2, but 0.
  s_mov_b32 m0, 256
  ds_write_b32 v1, v2 offset:256          ; Inside the window, but past M0.
  s_mov_b32 m0, -1
  s_waitcnt lgkmcnt(0)
  v_readfirstlane_b32 s16, v4
  count 8, 1
  wait_for 8, 4                           ; Both have tried.

  ds_read2_b32 v[2:3], v1 offset1:64
  v_mad_u32_u24 v1, s2, 4, v0
  v_lshlrev_b32 v1, 3, v1
  s_waitcnt lgkmcnt(0)
  buffer_store_dwordx2 v[2:3], v1, s[4:7], 0 offen
