; A subroutine, a macro, a store through a descriptor, and at last a trap.
.macro describe_buffer
  s_load_dwordx2 s[8:9], s[0:1], 0
  s_mov_b32 s10, 256
  s_mov_b32 s11, 0x24fac
  s_waitcnt lgkmcnt(0)
.endm
  describe_buffer
  s_getpc_b64 s[12:13]
after_getpc:
  s_add_u32 s12, s12, triple - after_getpc
  s_swappc_b64 s[14:15], s[12:13]
  v_lshlrev_b32 v2, 2, v0
  buffer_store_dword v1, v2, s[8:11], 0 offen
  s_waitcnt vmcnt(0)
  buffer_load_dword v3, v2, s[8:11], 0 offen
  s_waitcnt vmcnt(0)
  s_trap 2
triple:
  v_mul_u32_u24 v1, 3, v0
  s_setpc_b64 s[14:15]
