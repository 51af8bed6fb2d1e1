;; defaults and keywords
.macro m a, b=2, c=3
.byte \a, \b, \c
.endm
m 1
m 1, 5
m 1,,7
m 1 4 9
m c=8, a=6
m 1, c = 9
m (1 + 2), 3 * 4, 5 + 1
;; parameters without commas
.macro m a b=5 c:req
.byte \a, \b, \c
.endm
m 1 2 3
m 1, , 4
;; variable arguments
.macro m first, rest:vararg
.byte \first
.ifnb \rest
m \rest
.endif
.endm
m 1, 2, 3 + 1, 5
;; instructions as arguments
.macro twice text:vararg
\text
\text
.endm
twice v_add_f32 v0, -v1, |v2| clamp
twice ds_read_b64 v[0:1], v2 offset:8 ; comment
;; registers as arguments
.macro load dst, address, offset=0, flags
s_load_dwordx2 \dst, \address, \offset \flags
.endm
load s[0:1], s[2:3]
load s[0:1], s[2:3], 16, glc
load s[2 + 2:5], s[2:3], -4
;; pasting
.macro op name, type, n
v_\name\()_\type v\n, v[\n+1], v\n\()0
label_\n\()_\name:
.endm
op add, f32, 1
op mul, f16, 2
;; counters
.macro m
.byte \@, \+
l\@:
.endm
.macro n
m
.byte \@
.endm
m
n
m
;; strings as arguments
.macro m a, b
.ascii "\a|\b"
.endm
m "x, y", "z w"
m a"b"c, ""
m "q\n", 1
;; a parameter that starts another's name
.macro m a, ab, a.c
.byte \a, \ab, \a.c, \a\()1
.endm
m 1, 2, 3
;; recursion and early exits
.macro count n
.if \n == 0
.exitm
.endif
.byte \n
count (\n - 1)
.endm
count 5
;; macros that define macros
.macro define name, value
.macro \name extra
.byte \value, \extra
.endm
.endmacro
define one, 1
one 2
.purgem one
define one, 3
one 4
;; a macro hides an instruction or a directive
.macro s_nop n
.long \n
.endm
.macro .mine
.byte 1
.endm
s_nop 5
.mine
;; an empty macro, and one after a label
.macro nothing
.endm
here: nothing
.macro m
1: s_branch 1b
.endm
there: m
m
;; repetitions
i = 0
.rept 3
v_mov_b32 v[i], i
.rept 2
.byte i, \+
.endr
i = i + 1
.endr
.rept 0
nonsense
.endr
.rep 1 + 1
.byte 9
.endr
;; lists
.irp r, v0, v[1], s3
v_mov_b32 v5, \r
.endr
.irp a, 1 2, 3
.irpc b, 45
.byte \a\b
.endr
.endr
.irp x, 1,,2
.byte 1\x
.endr
;; an empty list
.irp x,
.byte 1\x
.endr
;; leaving a repetition
.macro m
.rept 3
.byte 1
.exitm
.endr
.byte 2
.endm
m
;; alternate macros
.altmacro
.macro m a, b
.byte a, \b
.ascii "b"
.endm
n = 3
m %n+1, <2>
m %(n * 2), <1 !> 0>
.noaltmacro
;; conditions
.irp n, -1, 0, 1
.irp test, if, ifne, ifeq, ifgt, ifge, iflt, ifle
.\test \n
.byte 1
.else
.byte 0
.endif
.endr
.if \n < 0
.byte 2
.elseif \n == 0
.byte 3
.else
.byte 4
.endif
.endr
;; conditions on symbols and texts
a = 0
l:
.long used
.irp test, "ifdef a", "ifdef l", "ifdef used", "ifndef b", "ifnotdef a", "ifb", "ifb x", "ifnb x", "ifc a,a", "ifc a b, a b", "ifnc a,A"
.\test
.byte 1
.else
.byte 0
.endif
.endr
.ifeqs "a", "a"
.byte 5
.endif
.ifnes "a", "a"
.byte 6
.endif
;; what is skipped need not make sense
.if 0
nonsense here ]
.error "no"
.if undefined
.else
.byte 1
.endif
.elseif 1
.byte 2
.elseif undefined
.endif
;; a condition on a distance
a: .long 1, 2
b:
.if b - a == 8
.byte 1
.endif
;; includes
.include "header.inc"
twice from_header
.incbin "data.bin"
.incbin "data.bin", 7
.incbin "data.bin", 2, 3
.incbin "data.bin",, 2
;; directives in capitals
.MACRO m a
.BYTE \a
.endm
.IF 1
m 1
.ENDIF
;; the end
.byte 1
.end
nonsense
;; an empty string is an argument, and an empty item at the end of a list is none
.macro m a=5, b:req
.ascii "<\a|\b>"
.endm
m "", ""
m , 1
.irp x, 1,,2,
.byte 1\x
.endr
;; the alternate mode counts where a macro is called
.macro m a
.byte a, \a&3
.endm
a = 9
m 5
.macro n a
.byte a, \a&3
.endm
.altmacro
n 5
.irp x, %1+2, <4>
.byte x
.endr
.noaltmacro
n 6
