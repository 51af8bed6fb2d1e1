; Legal, but not what a compiler writes.
        .amdgcn_target "amdgcn-amd-amdhsa--gfx906:sramecc+:xnack-"
        .text
        .p2align 8
        .globl "v0"
        .type "v0",@function
"v0":   s_mov_b32 s0, "a name"@abs32@lo
        s_mov_b32 s1, "a name"@abs32@hi
        .long 0xba00f801, off@abs32@lo          ; s_setreg_imm32_b32
        v_mov_b32 v0, off+12
        s_branch "off"
inside = .+4
        v_mov_b32 v0, 0x12345678
off:    s_cbranch_scc0 elsewhere
        s_endpgm
        .byte 1
odd:    .byte 2, 3, 4, 5
        .p2align 8
raw:    s_endpgm
.Lend:  .size "v0", .Lend-"v0"

        .section .init,"ax"
elsewhere:
        s_endpgm

        .rodata
        .p2align 6
        .amdhsa_kernel "v0"
          .amdhsa_next_free_vgpr 256
          .amdhsa_next_free_sgpr 102
          .amdhsa_float_round_mode_32 2
        .end_amdhsa_kernel
raw.kd: .long 0, 0, 0, 7            ; A reserved word is set.
        .quad raw-raw.kd
        .zero 40

        .data
        .weak "a name"
"a name": .byte 1
        .quad odd+1, zeros+40
        .bss
zeros:  .zero 100
        .section .strings,"aMS",@progbits,1
        .asciz "a \"b\"; \\ \n\377", ""
        .ascii "open"

        .amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels: []
amdhsa.printf: ["1:1:4:%d; // /* \"x\" \\n \n \u00e9 \U0001f600", "", "true", "-5", "n"]
extra: {a: [[1, -2], [], {}], b: 1.5, c: !str 12, d: !str -1, "e: f": false, g: !nil '', h: .end_amdgpu_metadata}
        .end_amdgpu_metadata
