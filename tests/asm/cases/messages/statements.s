;; all errors come in one run
v_mvo_b32 v0, 0 ; error: did you mean 'v_mov_b32'?
s_nop 0
.lng 1 ; error: did you mean '.long'?
s_branch lop ; error: did you mean 'loop'?
loop: s_branch 1f ; error: no label for '1f'
s_branch 2b ; error: no label '2:' before
loop: ; error: already defined
;; habits from other assemblers
s_mov_b32 s0, #1 ; error: a number needs no prefix
s_mov_b32 s0, 0ffh ; error: hexadecimal ones start with 0x
s_mov_b32 s0, 09 ; error: is octal
v_mov_b32 v0, v1 + 1 ; error: as in v[n+1]
v_mov_b32 v0, 1.0 * 2 ; error: floating-point number cannot
s_mov_b64 s[1:0], 0 ; error: runs backwards
s_mov_b64 [s0, s2], 0 ; error: must be consecutive
s_mov_b32 s0, (1 ; error: ends too soon
.word 1 ; error: use '.short'
.end_amd_kernel_code_t ; error: no '.amd_kernel_code_t'
.align 3 ; error: '.p2align' takes the power
.ascii "open ; error: no closing quote
.ascii "\q" ; error: unknown escape
] ; error: expected an instruction
;; values that do not fit
.byte 256 ; error: does not fit in 8 bits
.short later ; error: does not fit in 16 bits
.quad 0x10000000000000000 ; error: does not fit in 64 bits
.long 1 / 0 ; error: division by zero
.long 1 % zero ; error: division by zero
.space -1 ; error: must not be negative
.org 1 ; error: cannot move back
.long 1 2 ; error: expected the end of the line
later = 65536
zero = 0
;; addresses that are not numbers
a: .long a * 2 ; error: is an address
.byte a ; error: needs 4 or 8 bytes
.rept a ; error: is an address
.endr
.if later ; error: 'later' is not defined yet
.else
nonsense
.endif
a = 1 ; error: is a label
.equiv a, 1 ; error: already defined
.data
b: .text
.long a - b ; error: different sections
;; circular symbols
a = b
b = c + 1
c = a ; error: in terms of itself
d = d + 1 ; error: in terms of itself
;; a size that depends on itself
a: .space b - a + 1 ; error: keep changing
b:
;; branches
s_branch far ; error: a branch reaches
.space 4 * 32768
far: s_branch odd ; error: not on a 4-byte boundary
.byte 1
odd: s_nop 0 ; warning: put '.p2align 2'
;; a backtrace through macros
.macro inner r
v_mov_b32 \r, 0 ; error: VGPR
.endm
.macro outer
inner s0 ; note: in the macro 'inner'
.endm
outer ; note: in the macro 'outer'
;; a backtrace for what is found at the end
.macro jump
s_branch nowhere ; error: 'nowhere' is not defined
.endm
jump ; note: in the macro 'jump'
;; macro calls
.macro m first:req, second
.byte \third ; error: not followed by a parameter
.endm
m ; error: needs a value for 'first'
m 1, 2, 3 ; error: too many arguments
m frist=1 ; error: did you mean 'first'?
m first=1, 2 ; error: all need one
m 1 ; note: in the macro 'm'
.macro m ; error: '.purgem m' removes it
.endm
.macro n a, a ; error: already a parameter
.endm
;; a mistyped macro
.macro load_tile
.endm
load_tlie ; error: did you mean 'load_tile'?
;; ends without beginnings
.endm ; error: no '.macro'
.endr ; error: no '.rept'
.endif ; error: no '.if'
.else ; error: no '.if'
.exitm ; error: must be inside
.popsection ; error: no '.pushsection'
.cfi_endproc ; error: must be between
.end_amdhsa_kernel ; error: no '.amdhsa_kernel'
;; beginnings without ends
.if 1 ; error: has no '.endif'
.rept 2 ; error: has no '.endr'
;; messages of the source's own
.error "stop" ; error: stop
.warning "look" ; warning: look
.include "absent.inc" ; error: name its directory with -I
;; sections and lines
.section .text, "aw" ; error: already has other flags
.section .x, "q" ; error: unknown section flag
.loc 1 2 ; error: no '.file 1'
;; data where only zeros can be
.bss
.long 1 ; error: can hold only zeros
;; values that lose bits
.fill 1, 8, 0x100000000 ; warning: low 32 bits
.fill 1, 1, 256 ; warning: does not fit in 8 bits
.space 1, 256 ; warning: does not fit in 8 bits
.balign 8, 0x1234 ; warning: does not fit in 8 bits
.fill -1 ; warning: nothing is written
