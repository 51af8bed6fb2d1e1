; Names registers in both ways: by numbers that `.set` gives, and with `.reg`.
.set vTotal, 5
.set sBase, 6
.reg twice, v2
.reg pair, s[6:7]
  v_mov_b32 v[vTotal], 9
  v_lshlrev_b32 twice, 1, v0
  s_mov_b64 pair, 7
  v_mov_b32 v3, twice
  s_endpgm
