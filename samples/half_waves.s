; A workgroup of 32 still takes a whole wave of 64 lanes: groups are never merged. So 80 such groups
; are 80 waves, each with half of EXEC clear. Every wave counts itself, and writes how many lanes it has.
;
;   gcnemu run half_waves.toml
;   gcnemu occupancy --mcpu kaveri --local 32
.include "macros.inc"

  s_load_dwordx4 s[12:15], s[0:1], 0      ; (lanes, waves)
  s_waitcnt lgkmcnt(0)
  describe_buffer 4, 12
  describe_buffer 8, 14

  s_bcnt1_i32_b64 s16, exec
  v_mov_b32 v1, s16
  v_lshlrev_b32_e64 v2, 2, s2
  buffer_store_dword v1, v2, s[4:7], 0 offen
  count 8, 1
