;; precedence
.quad 1+2<<3, 2&3+4, 1|2*3, 1<2==-1, 6^3&1, 1||0&&0, 2*3%4, 8/2/2, 8-2-2, 1<<2<<3, 5!1, 1+1==2, 3>2>1
;; unary operators
.quad -1, ~5, !0, !7, --3, -~3, +-+1, !!9, -(1+2), ~0>>1, -7/2, -7%2, -8>>1
;; comparisons and logic
.quad 1==1, 1!=1, 1<>2, -1<1, 2<=2, 3>=4, 2&&3, 0||5
;; numbers
.quad 0x1F, 0XaB, 0b101, 0B1, 017, 0, 18446744073709551615, 10u, 10ULL, 0x10L, 'a', '\n', '\\', '\'', ' '
;; functions
.quad max(1, 5, 3), or(1, 2, 8), alignto(13, 8), max(-1, -2), max(later, 2)
later = 9
;; symbols that change
a = 1
.long a
a = a + 1
.long a
.set a, a * 5
.long a
.equ b, a
.equiv c, b + 1
.long b, c
;; symbols that are defined later
.long x + 1, y
y = x * 2
x = 5
;; a later symbol that then changes
.long z
z = 1
.long z
;; distances
start: s_nop 0
.long end - start, (end - start) / 4, start - end, . - start
s_mov_b32 s0, end - start
v_mov_b32 v0, (end - start) >> 2
.byte end - start, 0, 0, 0
end: s_mov_b32 s0, end - start
size = end - start
.long size
;; the current position
s_nop 0
here = .
.long . - here, . - here
s_branch .
. = . + 8
s_branch here
;; local labels
1: s_branch 1f
1: s_branch 1b
2: 3: s_cbranch_scc0 1b
s_cbranch_vccz 10f
.long 10f - 2b
10:
0: s_branch 0b
;; odd names
$a: .b$.c: _9: "with blank": "a-b":
s_branch $a
s_branch "with blank"
.globl "a-b"
.long "a-b"
;; labels that look like other things
s_nop: glc: off: vmcnt: done:
s_branch s_nop
s_branch glc
s_branch done
s_mov_b32 s0, off
;; symbols in operands
n = 4
base = 8
s_load_dwordx4 s[base:base+n-1], s[n:n+1], n * 4
v_add_f32 v[n], s[(n + 1) * 2], v[n<<1]
ds_read_b32 v[n], v1 offset:n * 4 + 1
ds_read2_b32 v[n:n+1], v1 offset0:n offset1:n+1
s_waitcnt vmcnt(n - 1) lgkmcnt(n / 2)
v_mov_b32 v0, -n
v_add_f32_e64 v0, -|v[n]|, neg(n)
s_getreg_b32 s0, hwreg(n, 0, n)
v_mov_b32 v0, v1 row_shl:n
;; symbols with the names of registers in capitals
S0 = 5
s_mov_b32 s1, S0
s_branch V1
V1: s_mov_b32 s1, VCC
VCC:
;; predefined symbols
v_mov_b32 v9, s20
.long .amdgcn.gfx_generation_number, .amdgcn.gfx_generation_minor, .amdgcn.gfx_generation_stepping
.long .amdgcn.next_free_vgpr, .amdgcn.next_free_sgpr
.set .amdgcn.next_free_vgpr, 0
v_mov_b32 v2, 0
.long .amdgcn.next_free_vgpr
;; comments
s_nop 0 ; one
s_nop 1 // two
# three
  # 4 "file.c"
s_nop /* five */ 2
/* six
   s_nop 3 */ s_nop 4
s_add_u32 s0, /* seven
  */ s1, s2
.ascii "; /* // #"
.byte ';', '/'
;; aliases of labels
.globl f, g
.type f, @function
f: s_endpgm
.size f, . - f
g = f
h = f + 4
.long g, h
;; aliases of undefined symbols
alias = outside + 4
.long alias
;; rare spellings of operands
s_getreg_b32 s0, {size: 3, id: 1}
s_getreg_b32 s0, {}
s_mov_b64 [exec], [vcc]
v_cndmask_b32 v0, 0, 1, exec
global_load_dword v0, v[0:1], off inst_offset:4
v_mov_b32 v0, sext(1)
s_mov_b32 s0, totalnumvgprs(0, 7)
;; the functions that count registers and waves
.long extrasgprs(0, 0, 0), extrasgprs(1, 0, 0), extrasgprs(1, 1, 0), extrasgprs(0, 0, 1), totalnumvgprs(3, 9)
.irp generation, 6, 8
.irp sgprs, 0, 48, 49, 72, 80, 81, 89, 101
.irp vgprs, 0, 3, 24, 25, 85, 256
.byte occupancy(10, 4, 256, \generation, 9, \sgprs, \vgprs)
.endr
.endr
.endr
.long occupancy(10, 4, 256, 8, 10, later + extrasgprs(later, 1, 0), later)
later = 40
