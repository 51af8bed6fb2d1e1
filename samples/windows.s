; Workgroups share the 64 KiB of LDS on a compute unit: each gets a window, from its start to its end.
; With 16 KiB each, four fit. Every group writes the base and size that LDS_ALLOC gives it.
;
; A fifth group has to wait for a free window. To show it, group 2 ends at once while the others
; stay until all have started, so the fifth gets the window that group 2 had.
;
;   gcnemu run windows.toml
.include "macros.inc"

  s_load_dwordx8 s[12:19], s[0:1], 0      ; (windows, started, number of groups)
  v_cmpx_eq_u32 vcc, 0, v0                ; One item speaks for its group.
  s_waitcnt lgkmcnt(0)
  s_cbranch_execz done
  describe_buffer 4, 12
  describe_buffer 8, 14

  s_getreg_b32 s20, hwreg(HW_REG_LDS_ALLOC, 0, 8)
  s_getreg_b32 s21, hwreg(HW_REG_LDS_ALLOC, 12, 9)
  v_lshlrev_b32_e64 v1, 8, s20            ; Both fields count 256 bytes.
  v_lshlrev_b32_e64 v2, 8, s21
  v_lshlrev_b32_e64 v3, 3, s2
  buffer_store_dwordx2 v[1:2], v3, s[4:7], 0 offen

  count 8, 1
  s_cmp_eq_u32 s2, 2
  s_cbranch_scc1 done
  wait_for 8, s16
done:
  s_endpgm
