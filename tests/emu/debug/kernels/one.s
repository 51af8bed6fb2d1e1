  s_mov_b32 s5, 42
