; Nothing stalls an instruction that reads the register of a pending load. Here the second of two loads is
; used too early. The emulator completes loads at once, so the result is right: only --check tells.
;
;   gcnemu run missing_wait.s --local 4 --arg buf:u32:8:iota --check
;   gcnemu run missing_wait.s --local 4 --arg buf:u32:8:iota --check -D FIXED=1
.include "macros.inc"

  s_load_dwordx2 s[12:13], s[0:1], 0
  s_waitcnt lgkmcnt(0)
  describe_buffer 4, 12

  v_lshlrev_b32 v1, 2, v0
  buffer_load_dword v2, v1, s[4:7], 0 offen
  buffer_load_dword v3, v1, s[4:7], 0 offen offset:16
  s_waitcnt vmcnt(1)                      ; One load may still be pending: the second.
  v_lshlrev_b32 v2, 8, v2
.ifdef FIXED
  s_waitcnt vmcnt(0)                      ; The fix.
.endif
  v_or_b32 v2, v2, v3
  buffer_store_dword v2, v1, s[4:7], 0 offen
  s_endpgm
