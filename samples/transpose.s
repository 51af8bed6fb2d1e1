; A tiled transpose. A workgroup reads a 16 x 16 tile row by row, and writes it row by row too: the
; turn happens in LDS, so that neighbouring lanes always touch neighbouring dwords of global memory.
;
;   gcnemu run transpose.s --global 32,16 --local 16,16 --arg buf:u32:512:iota --arg buf:u32:512
.include "macros.inc"

WIDTH = 32
HEIGHT = 16
TILE = 16
PITCH = TILE + 1                          ; The odd length spreads a column over the LDS banks.

; Makes v[to] the byte offset of element (row, column) in rows of `length` dwords.
.macro offset_of to, row, column, length
  v_mad_u32_u24 v[\to], v[\row], \length, v[\column]
  v_lshlrev_b32 v[\to], 2, v[\to]
.endm

.text
.globl transpose
.p2align 8
.type transpose, @function
transpose:                                ; s2, s3 = the tile's x, y; v0, v1 = x, y within it
  s_load_dwordx4 s[12:15], s[0:1], 0      ; (in, out)
  s_mov_b32 m0, -1
  s_waitcnt lgkmcnt(0)
  describe_buffer 4, 12, 4*WIDTH*HEIGHT
  describe_buffer 8, 14, 4*WIDTH*HEIGHT

  v_mad_u32_u24 v2, s2, TILE, v0
  v_mad_u32_u24 v3, s3, TILE, v1
  offset_of 4, 3, 2, WIDTH
  buffer_load_dword v5, v4, s[4:7], 0 offen
  offset_of 6, 1, 0, PITCH
  s_waitcnt vmcnt(0)
  ds_write_b32 v6, v5                     ; tile[y][x] = in[...]
  s_waitcnt lgkmcnt(0)
  s_barrier

  offset_of 6, 0, 1, PITCH
  ds_read_b32 v5, v6                      ; tile[x][y], which another wave may have written
  v_mad_u32_u24 v2, s3, TILE, v0          ; The tile's own place is transposed too.
  v_mad_u32_u24 v3, s2, TILE, v1
  offset_of 4, 3, 2, HEIGHT
  s_waitcnt lgkmcnt(0)
  buffer_store_dword v5, v4, s[8:11], 0 offen
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel transpose
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_system_sgpr_workgroup_id_y 1
  .amdhsa_system_vgpr_workitem_id 1
  .amdhsa_group_segment_fixed_size 4*TILE*PITCH
  .amdhsa_next_free_vgpr 7
  .amdhsa_next_free_sgpr 16
.end_amdhsa_kernel
