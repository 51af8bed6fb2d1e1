;; integers
.byte 1, -128, 255
.short 2, -1
.2byte 3
.value 4
.long 5, 0xffffffff, -0x80000000
.int 6
.4byte 7
.quad 8, -1
.8byte 9
.octa 0x0123456789abcdef0011223344556677, 10
.dc.b 1
.dc.w 2
.dc.l 3
.dc.a 4
.dc 5
.byte
;; reals
.float 1.5, -0.1, 1e10, 3, inf, -inf, nan, 0x1.8p1, .5, 1e-45, -0.0, +2., 1e39
.double 1.5, -0.1, 1e300, 3, infinity, nan, -0
.single 1.00000005960464477539062500000001
.dc.s 1.0
.dc.d 1.0
.quad 1.0
;; strings
.ascii "a\tb\\\"\101\x41\0\b\f\r", "c" "d"
.asciz "e", "f"
.string "", "é"
;; variable lengths
.uleb128 0, 127, 128, 0xffffffffffffffff, b - a
a: .sleb128 0, 63, 64, -64, -65, a - b
.zero 200
b:
;; fills
.fill 3
.fill 2, 2, 0x1234
.fill 2, 8, 0x12345678
.fill 1, 3, -1
.fill 0, 4, 1
.fill 2, 0, 1
.zero 3
.zero 2, 7
.space 2, 0x41
.skip 1
.ds.b 1
.ds.w 1
.ds.l 1
.ds 1
.ds.s 1
.ds.d 1
.dcb.b 2, 1
.dcb.w 2, 2
.dcb.l 2, 3
.dcb.s 2, 1.5
.dcb.d 2, 1.5
;; sizes from later labels
.space b - a, 1
.fill (b - a) / 2, 2, 5
a: .long 1
b:
;; moving on
s: .byte 1
.org 8
.org s + 12, 0xee
.org . + 2
.byte 2
;; alignment of code
s_endpgm
.p2align 4
.long 1
.balign 16
.byte 1
.align 8, 0xcc
.long 1
.p2align 6,, 4
.p2align 5, 0
.short 1
.balignw 8, 0x1234
.long 1
.p2alignl 6, 0xbf9f0000
.p2align 0
.balign 0
;; alignment of data
.data
.byte 1
.p2align 4
.byte 1
.balign 8, 3, 7
;; sections
.section .rodata
.byte 1
.section .mine, "aw", @progbits
.byte 2
.previous
.byte 3
.pushsection .text.other, "ax"
s_nop 0
.popsection
.byte 4
.bss
.zero 10
.section ".quoted name", "a", %progbits
.section .strings, "aMS", @progbits, 1
.asciz "x"
.section .old, #alloc, #write
.section .note.mine, "a", @note
.section .plain
.section .rodata.cst4, "aM", @progbits, 4
.section .text.a-b
.section .nothing, "aw", @nobits
.skip 3
.rodata
.byte 5
.text
.ident "one"
.ident "two"
;; groups and twins
.section .text.f, "axG", @progbits, f, comdat
.weak f
f: s_endpgm
.section .twin, "a", @progbits, unique, 1
.byte 1
.section .twin, "a", @progbits, unique, 2
.byte 2
;; subsections
s_nop 0
.subsection 2
b: s_nop 2
s_branch a
.text 1
a: s_nop 1
s_branch b
.text
s_branch a
;; symbols
.globl a, b
.global undefined
.weak c, absent
.local d
.hidden a
.protected b
.internal c
.type a, @function
.type b, %object
.type c, STT_FUNC
.type d, "object"
.size a, e - a
.size b, 8
a: b: c: d: s_nop 0
e: .Ltemporary:
.globl number
number = -5
.file "name.c"
;; zeroed variables
.lcomm a, 5
.local b
.comm b, 8, 4
;; variables in LDS
.amdgpu_lds tile, 64, 16
.globl tile
v_mov_b32 v0, tile@abs32@lo
;; relocations
.globl g
s_getpc_b64 s[0:1]
.irp symbol, g, l, outside, near
.irp kind, rel32@lo+4, rel32@hi+12, abs32@lo, abs32@hi, gotpcrel32@lo+4, gotpcrel32@hi+12, gotpcrel
s_add_u32 s0, s0, \symbol@\kind
.endr
s_mov_b32 s0, \symbol
s_mov_b32 s0, \symbol + 8
.long \symbol, \symbol + 4, \symbol - .
.quad \symbol, \symbol - ., \symbol@rel64
.endr
near:
.globl entry
entry: s_branch entry
s_call_b64 s[0:1], near
.data
.long 0
g: .long 0
l: .long near - .
;; line tables
.file 1 "a.c"
.file 2 "/usr/include" "b.h"
.file 3 "dir/c.h"
.loc 1 10 3 prologue_end
s_nop 0
.loc 2 500 0 is_stmt 0
.loc 2 1 1 discriminator 3
s_nop 0
.zero 400
.loc 3 2 is_stmt 1 epilogue_begin basic_block
s_endpgm
;; a row waits for an instruction
.file 1 "a.c"
.loc 1 1
s_nop 0
.loc 1 2
.p2align 4
s_nop 0
.loc 1 3
;; call frames
.cfi_sections .debug_frame
f: .cfi_startproc
s_nop 0
.cfi_def_cfa 64, 8
.cfi_offset 40, -8
s_nop 0
.cfi_adjust_cfa_offset 4
.cfi_register 16, 17
.cfi_undefined 2560
s_endpgm
.cfi_endproc
;; a section's name is its start
.long .mine + 4, .text
.section .mine
;; stated relocations
.globl table
table: .quad 0
.reloc 0, R_AMDGPU_ABS32_LO, table
.reloc table + 4, R_AMDGPU_REL32_HI, elsewhere + 8
.reloc ., R_AMDGPU_ABS64, elsewhere
.quad 0
;; .pushsection takes a subsection
.pushsection .data, 1
.byte 1
.popsection
.pushsection .data, 2, "aw"
.byte 2
.data
.byte 3
;; numbers with a leading zero, and square brackets
.float 010
.double -010
.octa 010, 0b11
.long [1+2]*3
;; metadata with an empty list
.amdgpu_metadata
amdhsa.version: [1, 0]
amdhsa.kernels:
other:
.end_amdgpu_metadata
