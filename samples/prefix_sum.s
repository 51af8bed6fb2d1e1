; A prefix sum in LDS, written with names for its arguments and registers. Each workgroup scans 128 numbers.
;
;   gcnemu run prefix_sum.s --global 128 --local 128 --arg buf:u32:128:1 --arg u32:10
.include "macros.inc"

.set ITEMS, 128
.arg numbers, buf:u32                     ; Each name stands for the argument's offset.
.arg start, u32
.lds sums, 4 * ITEMS

.reg arguments, s[0:1]
.reg group, s2
.reg first, s3
.reg pointer, s[8:9]
.reg descriptor, s[4:7]
.reg distance, s10
.reg item, v0
.reg address, v1
.reg sum, v2
.reg other, v3

.text
.globl prefix_sum
.p2align 8
.type prefix_sum, @function
prefix_sum:
  ; A constant offset counts dwords before gfx8, but one in a register always counts bytes.
  s_mov_b32 first, start
  s_load_dword first, arguments, first
  s_load_dwordx2 pointer, arguments, numbers
  s_mov_b32 m0, -1
  s_waitcnt lgkmcnt(0)
  describe_buffer 4, 8
  s_mul_i32 group, group, 4 * ITEMS
  v_lshlrev_b32 address, 2, item
  buffer_load_dword sum, address, descriptor, group offen
  s_waitcnt vmcnt(0)

  s_mov_b32 distance, 1
double:
  ds_write_b32 address, sum offset:sums
  s_waitcnt lgkmcnt(0)
  s_barrier
  v_cmpx_le_u32 vcc, distance, item       ; The first items have nobody that far back.
  v_mad_i32_i24 other, distance, -4, address
  ds_read_b32 other, other offset:sums
  s_waitcnt lgkmcnt(0)
  v_sad_u32 sum, other, 0, sum            ; An add that every generation spells alike.
  s_mov_b64 exec, -1
  s_barrier                               ; All have read before any writes again.
  s_lshl_b32 distance, distance, 1
  s_cmp_lt_u32 distance, ITEMS
  s_cbranch_scc1 double

  v_sad_u32 sum, first, 0, sum
  buffer_store_dword sum, address, descriptor, group offen
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel prefix_sum                 ; Its counts, sizes and metadata follow from the lines above.
.end_amdhsa_kernel
