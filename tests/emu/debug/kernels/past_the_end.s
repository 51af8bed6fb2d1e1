; Only the last lane is past 252 bytes of LDS.
  s_mov_b32 m0, -1
  v_lshlrev_b32 v1, 2, v0
  ds_write_b32 v1, v0
  s_endpgm
