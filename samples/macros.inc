; What several samples need. It assembles for every generation.

; Makes s[to:to+3] a buffer descriptor for the pointer in s[pointer:pointer+1].
; Loads past `bytes` give 0, and stores there are dropped.
.macro describe_buffer to, pointer, bytes=-1
  s_mov_b64 s[\to:\to+1], s[\pointer:\pointer+1]
  s_mov_b32 s[\to+2], \bytes
  s_mov_b32 s[\to+3], 0x24fac           ; 32-bit unsigned elements; format 0 would mean "unbound"
.endm

; Adds `amount`, once for the wave, to the first dword of the buffer that s[counter:counter+3]
; describes. The old value goes to s30. Uses v7 and s[28:29].
.macro count counter, amount
  s_mov_b64 s[28:29], exec
  s_mov_b64 exec, 1
  v_mov_b32 v7, \amount
  buffer_atomic_add v7, off, s[\counter:\counter+3], 0 glc
  s_waitcnt vmcnt(0) expcnt(0)
  v_readfirstlane_b32 s30, v7
  s_mov_b64 exec, s[28:29]
.endm

; Spins until that counter has reached `goal`.
.macro wait_for counter, goal
1:
  count \counter, 0
  s_cmp_lt_u32 s30, \goal
  s_cbranch_scc1 1b
.endm
