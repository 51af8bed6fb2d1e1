; An 8 KiB lookup table, of which only the first half is worth its room in LDS. Each lane reads its
; entry from LDS or through a buffer descriptor, whichever has it.
;
;   gcnemu run lookup_table.toml
.include "macros.inc"

TABLE_BYTES = 8192
STAGED_BYTES = 4096

  s_load_dwordx4 s[12:15], s[0:1], 0      ; (table, out)
  s_mov_b32 m0, STAGED_BYTES
  s_waitcnt lgkmcnt(0)
  describe_buffer 4, 12, TABLE_BYTES
  describe_buffer 8, 14

  v_lshlrev_b32 v1, 3, v0                 ; The wave copies 512 bytes at a time.
.set done, 0
.rept STAGED_BYTES / 512
  buffer_load_dwordx2 v[2:3], v1, s[4:7], 0 offen offset:done
  s_waitcnt vmcnt(0)
  ds_write_b64 v1, v[2:3] offset:done
  .set done, done + 512
.endr

  v_lshlrev_b32 v1, 7, v0                 ; Lane n looks up entry 32 n.
  v_cmp_gt_u32 vcc, STAGED_BYTES, v1
  s_and_saveexec_b64 s[16:17], vcc
  ds_read_b32 v2, v1                      ; The lanes below 32.
  s_andn2_b64 exec, s[16:17], vcc
  s_waitcnt lgkmcnt(0)
  buffer_load_dword v2, v1, s[4:7], 0 offen   ; The others.
  s_mov_b64 exec, s[16:17]

  v_lshlrev_b32 v1, 2, v0
  s_waitcnt vmcnt(0)
  buffer_store_dword v2, v1, s[8:11], 0 offen
