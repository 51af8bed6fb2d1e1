; A table of constants, read through lds_direct. The operand gives one value to all lanes, with no load
; and no wait. M0[15:0] is its byte address, and M0[18:16] its type.
;
;   gcnemu run lds_direct.s --lds 8 --print v4:i32 --print v6:f32

U8 = 0
U16 = 1
DWORD = 2
I8 = 4
I16 = 5

.macro select type, address
  s_mov_b32 m0, (\type << 16) | \address
  s_nop 0                                 ; gfx9 needs one wait state after a write of M0.
.endm

  s_mov_b32 m0, -1                        ; For DS instructions, M0 is a limit.
  v_mov_b32 v1, 0
  v_mov_b32 v2, 0x1234f680
  v_mov_b32 v3, 2.5
  ds_write2_b32 v1, v2, v3 offset1:1
  s_waitcnt lgkmcnt(0)

  select U8, 0                            ; Beware: this is what an M0 with only an address gives.
  v_mov_b32 v1, lds_direct                ; 0x80
  select U16, 0
  v_mov_b32 v2, lds_direct                ; 0xf680
  select DWORD, 0
  v_mov_b32 v3, lds_direct                ; 0x1234f680
  select I8, 0
  v_mov_b32 v4, lds_direct                ; -128
  select I16, 0
  v_mov_b32 v5, lds_direct                ; -2432

  select DWORD, 4                         ; It can be the first source of most vector instructions.
  v_mov_b32 v6, 4.0
  v_mul_f32 v6, lds_direct, v6            ; 10.0
